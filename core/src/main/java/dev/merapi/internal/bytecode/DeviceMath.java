package dev.merapi.internal.bytecode;

/** Device code that the compiler puts in place of operations which hardware lacks. */
final class DeviceMath {
    private DeviceMath() {}

    /** Java's {@code x % y}. Each step takes up to 50 bits off the quotient, and is exact. */
    static double remainder(double x, double y) {
        double rest = Math.abs(x);
        double divisor = Math.abs(y);
        if (!(rest < Double.POSITIVE_INFINITY && divisor > 0)) return Double.NaN;
        while (rest >= divisor) {
            double step = divisor;
            while (rest > step * 0x1p50) step *= 0x1p50;
            // The rounded quotient is right or one too large, so the difference is smaller than the step.
            rest = Math.fma(-Math.floor(rest / step), step, rest);
            if (rest < 0) rest += step;
        }
        return Math.copySign(rest, x);
    }
}
