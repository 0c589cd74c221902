package dev.merapi.kernel;

import java.math.BigDecimal;
import java.math.MathContext;

/** The error functions to more than 20 digits. */
final class ExactErf {
    private static final MathContext DIGITS = new MathContext(40);
    private static final BigDecimal ROOT_PI =
            new BigDecimal("3.14159265358979323846264338327950288419717").sqrt(DIGITS);
    /** Below this the series is quick, and above it the continued fraction. */
    private static final double TAIL = 4;

    private ExactErf() {}

    static BigDecimal erf(double x) {
        if (Math.abs(x) >= TAIL) return BigDecimal.ONE.subtract(erfc(x), DIGITS);
        BigDecimal exact = new BigDecimal(x, DIGITS);
        BigDecimal ratio = exact.multiply(exact, DIGITS).negate();
        BigDecimal term = exact;
        BigDecimal sum = exact;
        for (int n = 1; isFelt(term, sum); n++) {
            term = term.multiply(ratio).divide(BigDecimal.valueOf(n), DIGITS);
            sum = sum.add(term.divide(BigDecimal.valueOf(2L * n + 1), DIGITS), DIGITS);
        }
        return sum.add(sum).divide(ROOT_PI, DIGITS);
    }

    static BigDecimal erfc(double x) {
        if (Math.abs(x) < TAIL) return BigDecimal.ONE.subtract(erf(x), DIGITS);
        if (x < 0) return BigDecimal.TWO.subtract(erfc(-x), DIGITS);
        BigDecimal exact = new BigDecimal(x, DIGITS);
        BigDecimal fraction = exact;
        for (int n = 60; n > 0; n--) fraction = exact.add(new BigDecimal(0.5 * n).divide(fraction, DIGITS), DIGITS);
        return BigDecimal.ONE.divide(
                exp(exact.multiply(exact)).multiply(fraction).multiply(ROOT_PI), DIGITS);
    }

    private static BigDecimal exp(BigDecimal x) {
        BigDecimal small = x.divide(BigDecimal.valueOf(4096), DIGITS);
        BigDecimal term = BigDecimal.ONE;
        BigDecimal sum = term;
        for (int n = 1; isFelt(term, sum); n++) {
            term = term.multiply(small).divide(BigDecimal.valueOf(n), DIGITS);
            sum = sum.add(term, DIGITS);
        }
        return sum.pow(4096, DIGITS);
    }

    private static boolean isFelt(BigDecimal term, BigDecimal sum) {
        return term.abs().compareTo(sum.abs().scaleByPowerOfTen(-35)) > 0;
    }
}
