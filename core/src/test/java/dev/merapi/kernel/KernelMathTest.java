package dev.merapi.kernel;

import static org.assertj.core.api.Assertions.assertThat;

import dev.merapi.runtime.Context;
import dev.merapi.runtime.Kernel;
import dev.merapi.testing.OnEveryDevice;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.SplittableRandom;
import java.util.function.DoubleFunction;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** With {@code -Dmerapi.test.math.sweep=true}, this tries every float and far more samples, and prints the worst errors. */
class KernelMathTest {
    interface FloatOperator {
        float apply(float x);
    }

    enum Unary {
        EXP(KernelMath::exp, Math::exp, 1),
        LOG(KernelMath::log, Math::log, 1),
        SIN(KernelMath::sin, Math::sin, 2),
        COS(KernelMath::cos, Math::cos, 2),
        TANH(KernelMath::tanh, Math::tanh, 2),
        // The doubles have a test of their own.
        ERF(KernelMath::erf, KernelMath::erf, 2),
        ERFC(KernelMath::erfc, KernelMath::erfc, 4);

        @SuppressWarnings("ImmutableEnumChecker") // A method reference has no state.
        final FloatOperator actual;

        @SuppressWarnings("ImmutableEnumChecker") // A method reference has no state.
        final DoubleUnaryOperator exact;

        final double bound;

        Unary(FloatOperator actual, DoubleUnaryOperator exact, double bound) {
            this.actual = actual;
            this.exact = exact;
            this.bound = bound;
        }

        double errorAt(float x) {
            return ulps(actual.apply(x), exact.applyAsDouble(x));
        }
    }

    /** The largest error so far, and where it was. */
    private static final class Worst {
        private double error;
        private double x;
        private double y;

        void note(double error, double x, double y) {
            if (error <= this.error || Double.isNaN(this.error)) return;
            this.error = error;
            this.x = x;
            this.y = y;
        }

        void assertWithin(String name, double bound) {
            String place = name + " at " + x + (y == 0 ? "" : " and " + y);
            if (SWEEP) IO.println(place + ": " + error + " ulp");
            assertThat(error).as(place).isLessThanOrEqualTo(bound);
        }
    }

    private static final boolean SWEEP = Boolean.getBoolean("merapi.test.math.sweep");

    /** Special values, where a function changes its method or leaves the normal range, and a float next to an axis. */
    private static final float[] EDGES = withNegatives(
            0,
            Float.MIN_VALUE,
            Float.MIN_NORMAL,
            0.5,
            Math.sqrt(0.5),
            Math.PI / 4,
            1,
            1.25,
            Math.sqrt(2),
            Math.PI / 2,
            2,
            3,
            Math.PI,
            4,
            9.125,
            10.125,
            Math.log(Float.MIN_NORMAL),
            Math.log(Float.MAX_VALUE),
            Math.log(0x1p-150),
            0x1p16,
            0x1p23 - 0.5,
            0x1p24 - 1,
            0x1p24,
            0x1p31,
            0x1p65,
            0x1.f37c8ap95,
            Float.MAX_VALUE,
            Double.POSITIVE_INFINITY,
            Double.NaN);

    private static float[] withNegatives(double... values) {
        float[] both = new float[2 * values.length];
        for (int i = 0; i < both.length; i++) both[i] = (float) (i % 2 == 0 ? values[i / 2] : -values[i / 2]);
        return both;
    }

    /** A wrong sign or a wrong NaN is infinitely far off. An infinity counts as the float after the largest. */
    private static double ulps(float actual, double exact) {
        if (Float.isNaN(actual) || Double.isNaN(exact))
            return Float.isNaN(actual) && Double.isNaN(exact) ? 0 : Double.POSITIVE_INFINITY;
        if ((Float.floatToRawIntBits(actual) < 0) != (Double.doubleToRawLongBits(exact) < 0))
            return Double.POSITIVE_INFINITY;
        double size = Math.min(Math.abs(exact), 0x1p128);
        int exponent = Math.min(Math.max(Math.getExponent(size), Float.MIN_EXPONENT), Float.MAX_EXPONENT);
        return Math.abs(Math.min(Math.abs(actual), 0x1p128) - size) * Math.scalb(1.0, 23 - exponent);
    }

    @ParameterizedTest
    @EnumSource
    void aFunctionOfOneFloatHoldsItsBoundOverTheWholeRange(Unary function) {
        Worst worst = new Worst();
        for (long bits = 0; bits < 1L << 32; bits += SWEEP ? 1 : 9973) {
            float x = Float.intBitsToFloat((int) bits);
            worst.note(function.errorAt(x), x, 0);
        }
        for (float edge : EDGES) {
            for (int step = -500; step <= 500; step++) {
                float x = Float.intBitsToFloat(Float.floatToRawIntBits(edge) + step);
                worst.note(function.errorAt(x), x, 0);
            }
        }
        worst.assertWithin(function.name(), function.bound);
    }

    @ParameterizedTest
    @EnumSource
    void specialArgumentsAndSpecialResultsAreExact(Unary function) {
        for (float x :
                withNegatives(0, Float.MIN_VALUE, 1, 200, Float.MAX_VALUE, Double.POSITIVE_INFINITY, Double.NaN)) {
            float exact = (float) function.exact.applyAsDouble(x);
            if (isSpecial(exact))
                assertThat(Float.valueOf(function.actual.apply(x)))
                        .as("at %s", x)
                        .isEqualTo(Float.valueOf(exact));
        }
    }

    private static boolean isSpecial(float x) {
        return !Float.isFinite(x) || x == 0 || Math.abs(x) == 1;
    }

    @Test
    void powHoldsItsBoundFromUnderflowToOverflow() {
        SplittableRandom random = new SplittableRandom(1);
        Worst worst = new Worst();
        for (int i = 0; i < (SWEEP ? 400_000_000 : 400_000); i++) {
            float x = switch (i % 4) {
                case 0 -> Float.intBitsToFloat(random.nextInt(1, 0x7F800000));
                case 1 -> random.nextFloat(0.5f, 2);
                case 2 -> 1 + Math.scalb(random.nextFloat(-1, 1), -random.nextInt(24));
                default -> -random.nextFloat(4);
            };
            double power = random.nextDouble(-106, 90) / Math.log(Math.abs(x));
            float y = (float) (x < 0 ? Math.rint(power) : power);
            worst.note(ulps(KernelMath.pow(x, y), Math.pow(x, y)), x, y);
        }
        worst.assertWithin("pow", 2);
    }

    @Test
    void powHasTheSpecialCasesOfMath() {
        for (float x : EDGES) {
            for (float y : EDGES) {
                float actual = KernelMath.pow(x, y);
                double exact = Math.pow(x, y);
                assertThat(ulps(actual, exact)).as("%s to %s", x, y).isLessThanOrEqualTo(2);
                if (isSpecial(x) || isSpecial(y))
                    assertThat(ulps(actual, (float) exact)).as("%s to %s", x, y).isLessThanOrEqualTo(y == -1 ? 2 : 0);
            }
        }
    }

    @Test
    void powersOfTwoAreExact() {
        for (int n = -160; n <= 160; n++)
            assertThat(KernelMath.pow(2, (float) n)).isEqualTo(Math.scalb(1f, n));
    }

    @Test
    void theErrorFunctionsOfDoublesHoldTheirBoundsFromTinyArgumentsToTheTail() {
        assertHoldsBound("double erf", KernelMath::erf, ExactErf::erf, 2);
        assertHoldsBound("double erfc", KernelMath::erfc, ExactErf::erfc, 4);
    }

    private static void assertHoldsBound(
            String name, DoubleUnaryOperator function, DoubleFunction<BigDecimal> reference, double bound) {
        SplittableRandom random = new SplittableRandom(2);
        Worst worst = new Worst();
        for (int i = 0; i < (SWEEP ? 1_000_000 : 1_000); i++) {
            double x = switch (i % 4) {
                case 0 -> Math.scalb(random.nextDouble(-1, 1), -random.nextInt(random.nextBoolean() ? 30 : 1074));
                case 1 -> random.nextDouble(0.5, 2);
                case 2 -> random.nextDouble(-6, 6);
                default -> random.nextDouble(2, 28);
            };
            BigDecimal exact = reference.apply(x);
            BigDecimal distance = new BigDecimal(function.applyAsDouble(x)).subtract(exact, MathContext.DECIMAL64);
            BigDecimal ulp = new BigDecimal(Math.ulp(exact.doubleValue()));
            worst.note(distance.abs().divide(ulp, MathContext.DECIMAL32).doubleValue(), x, 0);
        }
        worst.assertWithin(name, bound);
    }

    @Test
    void theErrorFunctionsOfDoublesReachTheirLimits() {
        double[] arguments = {
            Double.NEGATIVE_INFINITY, -Double.MAX_VALUE, -0.0, 0, 28, Double.POSITIVE_INFINITY, Double.NaN
        };
        assertThat(DoubleStream.of(arguments).map(KernelMath::erf).boxed())
                .containsExactly(-1.0, -1.0, -0.0, 0.0, 1.0, 1.0, Double.NaN);
        assertThat(DoubleStream.of(arguments).map(KernelMath::erfc).boxed())
                .containsExactly(2.0, 2.0, 1.0, 1.0, 0.0, 0.0, Double.NaN);
    }

    private static float ofFloats(int function, float x, float y) {
        return switch (function) {
            case 0 -> KernelMath.exp(x);
            case 1 -> KernelMath.log(x);
            case 2 -> KernelMath.sin(x);
            case 3 -> KernelMath.cos(x);
            case 4 -> KernelMath.tanh(x);
            case 5 -> KernelMath.erf(x);
            case 6 -> KernelMath.erfc(x);
            default -> KernelMath.pow(x, y);
        };
    }

    @OnEveryDevice
    void aDeviceGivesTheBitsOfTheHostForFloats(Context context) {
        SplittableRandom random = new SplittableRandom(3);
        int pairs = EDGES.length * EDGES.length;
        float[] xs = new float[pairs + 6000];
        float[] ys = new float[xs.length];
        for (int i = 0; i < xs.length; i++) {
            xs[i] = i < pairs ? EDGES[i / EDGES.length] : sample(random);
            ys[i] = i < pairs ? EDGES[i % EDGES.length] : sample(random);
        }
        assertSameAsHost(context, 8 * xs.length, i ->
                (long) Float.floatToIntBits(ofFloats(i % 8, xs[i / 8], ys[i / 8])));
    }

    private static float sample(SplittableRandom random) {
        return random.nextInt(3) == 0
                ? Float.intBitsToFloat(random.nextInt())
                : Math.scalb(random.nextFloat(-1, 1), random.nextInt(8));
    }

    @OnEveryDevice
    void aDeviceGivesTheBitsOfTheHostForDoubles(Context context) {
        SplittableRandom random = new SplittableRandom(4);
        double[] xs = IntStream.range(0, 4000)
                .mapToDouble(i -> i < EDGES.length
                        ? EDGES[i]
                        : i % 4 == 0 ? Double.longBitsToDouble(random.nextLong()) : random.nextDouble(-6, 28))
                .toArray();
        assertSameAsHost(
                context,
                2 * xs.length,
                i -> Double.doubleToLongBits(i % 2 == 0 ? KernelMath.erf(xs[i / 2]) : KernelMath.erfc(xs[i / 2])));
    }

    private static void assertSameAsHost(Context context, int count, DeviceFunction<Integer, Long> function) {
        long[] actual = Differential.run(context, count, function);
        for (int i = 0; i < count; i++) assertThat(actual[i]).as("case %d", i).isEqualTo(function.apply(i));
    }

    @OnEveryDevice
    void theFunctionsOfFloatsCompileToNoDoubleAndNoApproximation(Context context) {
        DevicePtr<Float> data = Buffers.zeros(context, float.class, 2);
        assertThat(Kernel.source("sm_90", t -> data.set(0, ofFloats(t.threadIndex(), data.get(0), data.get(1)))))
                .contains("fma.rn.f32")
                .doesNotContain("f64", "approx");
    }

    @OnEveryDevice
    void activationsCompileToNoBranchAndNoDivision(Context context) {
        DevicePtr<Float> data = Buffers.zeros(context, float.class, 1);
        String plain = Kernel.source("sm_90", _ -> data.set(0, -data.get(0)));
        String activated =
                Kernel.source("sm_90", _ -> data.set(0, KernelMath.exp(KernelMath.tanh(KernelMath.erf(data.get(0))))));
        assertThat(branches(activated)).isEqualTo(branches(plain));
        assertThat(activated).doesNotContain("div.", "rcp.");
    }

    private static long branches(String ptx) {
        return ptx.lines().filter(line -> line.matches(".*\\bbra\\b.*")).count();
    }
}
