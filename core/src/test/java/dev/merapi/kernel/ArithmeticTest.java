package dev.merapi.kernel;

import static dev.merapi.kernel.Differential.assertMatchesJvm;
import static org.assertj.core.api.Assertions.assertThat;

import dev.merapi.runtime.Context;
import dev.merapi.testing.OnEveryDevice;

class ArithmeticTest {
    private static final double[] SPECIAL = {
        0.0,
        -0.0,
        1,
        -2.5,
        Double.NaN,
        Double.POSITIVE_INFINITY,
        Double.NEGATIVE_INFINITY,
        Double.MIN_VALUE,
        Double.MAX_VALUE,
        Float.MIN_VALUE,
        0x1p31,
        -0x1p63,
        0.1,
        3e9,
        0x1.8p-1040,
        7
    };

    private static double real(int n) {
        return Math.abs((long) n) < 50_000
                ? SPECIAL[(n + (n >> 4)) & 15]
                : Double.longBitsToDouble(n * 0x9E3779B97F4A7C15L);
    }

    private static long mix(long hash, long value) {
        return hash * 1_000_003 + value;
    }

    @OnEveryDevice
    void integersWrapAndShiftsAreMasked(Context context) {
        int[] operands = {46341, 20, 1, 31, 32, Integer.MIN_VALUE, -1};
        long[] results = Differential.run(context, 4, i -> (long)
                switch (i) {
                    case 0 -> (operands[0] * operands[0]) >> operands[1];
                    case 1 -> operands[2] << operands[3];
                    case 2 -> operands[2] << operands[4];
                    default -> operands[5] / operands[6];
                });
        assertThat(results).containsExactly(-2048, Integer.MIN_VALUE, 1, Integer.MIN_VALUE);
    }

    @OnEveryDevice
    void integerOperatorsMeanWhatTheyMeanInJava(Context context) {
        assertMatchesJvm(context, (a, b) -> {
            long wide = (long) a << 32;
            int product = a * b;
            long hash = mix(product, mix(a << b, mix(a >> b, a >>> b)));
            hash = mix(hash, mix(wide << b, mix(wide >> b, wide >>> b)));
            if (b != 0) hash = mix(hash, mix(a / b, mix(a % b, mix(wide / b, wide % b))));
            return mix(hash, mix((byte) a, mix((short) a, mix((char) a, -wide))));
        });
    }

    @OnEveryDevice
    void castsOfFloatsSaturateAndTurnNanIntoZero(Context context) {
        double[] operands = {Double.NaN, Double.POSITIVE_INFINITY};
        long[] results = Differential.run(context, 4, i -> i < 2 ? (int) operands[i] : (long) (float) operands[i - 2]);
        assertThat(results).containsExactly(0, Integer.MAX_VALUE, 0, Long.MAX_VALUE);
        assertMatchesJvm(context, (a, b) -> {
            double x = real(a);
            float y = (float) real(b);
            return mix(mix((int) x, (long) x), mix(mix((int) y, (long) y), mix((char) x, (byte) y)));
        });
    }

    @OnEveryDevice
    void comparisonsTreatNanAsUnordered(Context context) {
        assertMatchesJvm(context, (a, b) -> {
            double x = real(a);
            double y = real(b);
            float u = (float) x;
            float v = (float) y;
            boolean[] holds = {
                x < y, x <= y, x > y, x >= y, x == y, x != y, !(x < y), !(x >= y), u < v, u >= v, !(u > v), !(u <= v)
            };
            long bits = 0;
            for (boolean one : holds) bits = 2 * bits + (one ? 1 : 0);
            return bits;
        });
    }

    @OnEveryDevice
    void floatOperatorsRoundAsJavaDoesAndAreNotFused(Context context) {
        assertMatchesJvm(context, (a, b) -> {
            double x = real(a);
            double y = real(b);
            float u = a * 0x1p-140f;
            float v = b / 3f;
            long hash = mix(Double.doubleToLongBits(x * y + x), Double.doubleToLongBits(-x / y));
            return mix(hash, mix(Float.floatToIntBits(v * v - v), Float.floatToIntBits(u / v + u)));
        });
    }

    @OnEveryDevice
    void theRemainderOfFloatsIsExact(Context context) {
        assertMatchesJvm(
                context,
                (a, b) -> mix(
                        mix(Double.doubleToLongBits(real(a) % real(b)), Double.doubleToLongBits(a * 0.1 % 0.3)),
                        Float.floatToIntBits(Float.intBitsToFloat(a) % Float.intBitsToFloat(b))));
    }

    @OnEveryDevice
    @SuppressWarnings("UnicodeInCode") // the names are under test
    void namesAndConstantsThatOtherLanguagesReserveCompile(Context context) {
        assertMatchesJvm(context, (global, kernel) -> {
            double half = global > 0 ? Double.POSITIVE_INFINITY : Double.NaN;
            float 半分 = kernel > 0 ? Float.NEGATIVE_INFINITY : Float.NaN;
            return Double.doubleToLongBits(half) ^ Float.floatToIntBits(半分);
        });
    }
}
