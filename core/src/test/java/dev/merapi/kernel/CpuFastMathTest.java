package dev.merapi.kernel;

import static java.lang.Float.NEGATIVE_INFINITY;
import static java.lang.Float.NaN;
import static java.lang.Float.POSITIVE_INFINITY;
import static org.assertj.core.api.Assertions.assertThat;

import dev.merapi.runtime.Context;
import dev.merapi.runtime.Device;
import java.io.Serializable;
import java.util.SplittableRandom;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** On {@code cpu} the approximations are the library's own, so more is known of them than {@link FastMath} promises. */
class CpuFastMathTest {
    interface FloatOperator extends Serializable {
        float apply(float x);
    }

    private static final int SAMPLES = 20_000;

    private static Context cpu;

    @BeforeAll
    static void open() {
        cpu = Context.open(Device.named("cpu"));
    }

    @AfterAll
    static void close() {
        cpu.close();
    }

    @Test
    void sineAndCosineHaveASmallAbsoluteError() {
        assertAbsolute(FastMath::sin, Math::sin, 0x1p-22, between(-Math.PI, Math.PI));
        assertAbsolute(FastMath::cos, Math::cos, 0x1p-22, between(-Math.PI, Math.PI));
        assertAbsolute(FastMath::sin, Math::sin, 0x1p-22, between(-1e4, 1e4));
        assertAbsolute(FastMath::cos, Math::cos, 0x1p-22, between(-1e4, 1e4));
        assertAbsolute(FastMath::sin, Math::sin, 0x1p-19, between(-1e6, 1e6));
        assertAbsolute(FastMath::cos, Math::cos, 0x1p-19, between(-1e6, 1e6));
    }

    @Test
    void sineCosineAndTanhNeverExceedOne() {
        for (FloatOperator function : new FloatOperator[] {FastMath::sin, FastMath::cos, FastMath::tanh}) {
            assertAbsolute(function, _ -> 0, 1, ofEverySize());
            assertAbsolute(function, _ -> 0, 1, ofEverySize().map(x -> -x));
            assertAbsolute(function, _ -> 0, 1, between(1.57, 1.572));
            assertAbsolute(function, _ -> 0, 1, between(7, 9));
        }
    }

    @Test
    void theOthersHaveASmallRelativeError() {
        assertRelative(FastMath::exp2, x -> Math.pow(2, x), 0x1p-22, between(-126, 128));
        assertRelative(FastMath::log2, x -> Math.log(x) / Math.log(2), 0x1p-21, ofEverySize());
        assertRelative(FastMath::log2, x -> Math.log(x) / Math.log(2), 0x1p-21, between(0.5, 2));
        assertRelative(FastMath::tanh, Math::tanh, 0x1p-20, ofEverySize());
        assertRelative(FastMath::tanh, Math::tanh, 0x1p-20, between(-10, 10));
        assertRelative(FastMath::sqrt, Math::sqrt, 0x1p-24, ofEverySize());
        assertRelative(FastMath::reciprocalSqrt, x -> 1 / Math.sqrt(x), 0x1p-23, ofEverySize());
        assertRelative(FastMath::reciprocal, x -> 1 / x, 0x1p-24, between(-1e3, 1e3));
    }

    @Test
    void powersOfTwoAreExact() {
        assertRelative(FastMath::exp2, x -> Math.scalb(1.0, (int) x), 0, exponents());
        assertRelative(FastMath::log2, Math::getExponent, 0, exponents().map(x -> Math.scalb(1.0, (int) x)));
    }

    @Test
    void zerosAndInfinitiesGiveWhatMathGives() {
        double[] x = {0.0, -0.0, POSITIVE_INFINITY, NEGATIVE_INFINITY};
        assertGives(FastMath::sin, x, 0f, -0f, NaN, NaN);
        assertGives(FastMath::cos, x, 1, 1, NaN, NaN);
        assertGives(FastMath::tanh, x, 0f, -0f, 1, -1);
        assertGives(FastMath::exp2, x, 1, 1, POSITIVE_INFINITY, 0);
        assertGives(FastMath::log2, x, NEGATIVE_INFINITY, NEGATIVE_INFINITY, POSITIVE_INFINITY, NaN);
        assertGives(FastMath::sqrt, x, 0f, -0f, POSITIVE_INFINITY, NaN);
        assertGives(FastMath::reciprocalSqrt, x, POSITIVE_INFINITY, NEGATIVE_INFINITY, 0, NaN);
        assertGives(FastMath::reciprocal, x, POSITIVE_INFINITY, NEGATIVE_INFINITY, 0f, -0f);
    }

    @Test
    void theEndsOfTheRangesAreKept() {
        assertGives(
                FastMath::exp2, new double[] {128, 1e30, -126.5, -1e30}, POSITIVE_INFINITY, POSITIVE_INFINITY, 0, 0);
        assertRelative(FastMath::exp2, x -> Math.pow(2, x), 0x1p-22, DoubleStream.of(Math.nextDown(128f), -125.99));
        assertGives(FastMath::log2, new double[] {-1, Float.MIN_VALUE, Float.MAX_VALUE}, NaN, NEGATIVE_INFINITY, 128);
        assertGives(FastMath::tanh, new double[] {1e-5, -Float.MIN_VALUE}, 1e-5f, -Float.MIN_VALUE);
    }

    @Test
    void aNaNOfAnyPayloadGivesNaN() {
        double[] x = DoubleStream.concat(
                        DoubleStream.of(NaN),
                        IntStream.of(0x7FC0_0001, 0x7FC0_0100, 0xFFC0_00FF, -1).mapToDouble(Float::intBitsToFloat))
                .toArray();
        for (FloatOperator function :
                new FloatOperator[] {FastMath::sin, FastMath::cos, FastMath::tanh, FastMath::exp2, FastMath::log2}) {
            assertGives(function, x, NaN, NaN, NaN, NaN, NaN);
        }
    }

    private static DoubleStream between(double from, double to) {
        return new SplittableRandom(1).doubles(SAMPLES, from, to);
    }

    /** Positive and normal. */
    private static DoubleStream ofEverySize() {
        return new SplittableRandom(2).ints(SAMPLES, 0x0080_0000, 0x7F80_0000).mapToDouble(Float::intBitsToFloat);
    }

    private static DoubleStream exponents() {
        return IntStream.rangeClosed(Float.MIN_EXPONENT, Float.MAX_EXPONENT).asDoubleStream();
    }

    private static void assertAbsolute(
            FloatOperator function, DoubleUnaryOperator exact, double bound, DoubleStream x) {
        assertWithin(function, exact, _ -> bound, x.toArray());
    }

    private static void assertRelative(
            FloatOperator function, DoubleUnaryOperator exact, double bound, DoubleStream x) {
        assertWithin(function, exact, result -> bound * Math.abs(result), x.toArray());
    }

    private static void assertWithin(
            FloatOperator function, DoubleUnaryOperator exact, DoubleUnaryOperator tolerance, double[] x) {
        float[] actual = run(function, x);
        for (int i = 0; i < x.length; i++) {
            float argument = (float) x[i];
            double expected = exact.applyAsDouble(argument);
            assertThat(Math.abs(actual[i] - expected))
                    .as("the error at %s", argument)
                    .isLessThanOrEqualTo(tolerance.applyAsDouble(expected));
        }
    }

    private static void assertGives(FloatOperator function, double[] x, float... expected) {
        assertThat(run(function, x)).isEqualTo(expected);
    }

    private static float[] run(FloatOperator function, double[] x) {
        long[] bits = Differential.run(cpu, x.length, i -> (long) Float.floatToIntBits(function.apply((float) x[i])));
        float[] results = new float[x.length];
        for (int i = 0; i < x.length; i++) results[i] = Float.intBitsToFloat((int) bits[i]);
        return results;
    }
}
