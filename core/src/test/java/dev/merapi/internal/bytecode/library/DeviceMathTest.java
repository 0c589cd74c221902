package dev.merapi.internal.bytecode.library;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.SplittableRandom;
import java.util.function.DoubleUnaryOperator;
import org.junit.jupiter.api.Test;

/** Holds the replacements to what the Javadoc of {@link Math} promises: one ulp, and no step backwards. */
class DeviceMathTest {
    private static final MathContext DIGITS = new MathContext(40);
    private static final int SAMPLES = Integer.getInteger("merapi.test.samples", 1500);

    private final SplittableRandom random = new SplittableRandom(11);

    private static BigDecimal exp(double x) {
        BigDecimal small = new BigDecimal(x).divide(BigDecimal.valueOf(1 << 20), DIGITS);
        BigDecimal sum = BigDecimal.ONE;
        for (int n = 10; n > 0; n--)
            sum = BigDecimal.ONE.add(sum.multiply(small).divide(BigDecimal.valueOf(n), DIGITS));
        return sum.pow(1 << 20, DIGITS);
    }

    private static double ulps(BigDecimal error, double result) {
        return error.abs().divide(new BigDecimal(Math.ulp(result)), DIGITS).doubleValue();
    }

    @Test
    void expIsWithinAnUlp() {
        for (int i = 0; i < SAMPLES; i++) {
            double x = i % 2 == 0 ? random.nextDouble(-745, 709.7) : random.nextDouble(-1.1, 1.1);
            double y = DeviceMath.exp(x);
            assertThat(ulps(exp(x).subtract(new BigDecimal(y)), y))
                    .as("at %s", x)
                    .isLessThan(1);
        }
    }

    @Test
    void logIsWithinAnUlp() {
        for (int i = 0; i < SAMPLES; i++) {
            double x = Math.scalb(random.nextDouble(0.5, 2), i % 2 == 0 ? random.nextInt(-1070, 1023) : 0);
            double y = DeviceMath.log(x);
            // An error in the logarithm is the same relative error in its exponential.
            assertThat(ulps(exp(y).divide(new BigDecimal(x), DIGITS).subtract(BigDecimal.ONE), y))
                    .as("at %s", x)
                    .isLessThan(1);
        }
    }

    @Test
    void bothNeverStepBackwardsEvenWhereTheirReductionChanges() {
        for (int k = -1075; k <= 1023; k++) {
            assertRisesAround(DeviceMath::exp, (k + 0.5) * Math.log(2));
            assertRisesAround(
                    DeviceMath::log, Math.scalb(Double.longBitsToDouble(0x3FF6A09EL << 32), Math.max(k, -1060)));
        }
        for (int i = 0; i < 10 * SAMPLES; i++) {
            assertRisesAround(DeviceMath::exp, random.nextDouble(-2, 2));
            assertRisesAround(DeviceMath::log, random.nextDouble(0.25, 4));
        }
    }

    private static void assertRisesAround(DoubleUnaryOperator function, double middle) {
        double x = middle - 16 * Math.ulp(middle);
        for (int step = 0; step < 32; step++, x = Math.nextUp(x)) {
            if (function.applyAsDouble(Math.nextUp(x)) < function.applyAsDouble(x))
                throw new AssertionError("falls after " + x);
        }
    }

    @Test
    void specialCasesAreExact() {
        for (double x : new double[] {
            0.0, -0.0, 710, -746, 1e300, -1e300, Double.NaN, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY
        }) {
            assertThat((Double) DeviceMath.exp(x)).isEqualTo((Double) StrictMath.exp(x));
        }
        for (double x : new double[] {
            0.0, -0.0, 1, -1, -Double.MIN_VALUE, Double.NaN, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY
        }) {
            assertThat((Double) DeviceMath.log(x)).isEqualTo((Double) StrictMath.log(x));
        }
    }
}
