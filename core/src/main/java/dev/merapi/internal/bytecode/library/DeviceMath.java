package dev.merapi.internal.bytecode.library;

/** Device code that the compiler puts in place of operations which hardware lacks, or of slower ones. */
public final class DeviceMath {
    private static final double LOG2_E = 0x1.71547652b82fep0;
    /** With 13 trailing zeros, so that its product with an exponent is exact. */
    private static final double LN_2_HIGH = 0x1.62e42fefa2p-1;

    private static final double LN_2_LOW = 0x1.9ef35793c7673p-41;
    /** Adding this rounds a small number to an integer, which the sum's low bits then hold. */
    private static final double ROUNDER = 0x1.8p52;
    /** The high word of the square root of a half. */
    private static final int ROOT_HALF = 0x3FE6A09E;

    private DeviceMath() {}

    /** {@link Math#exp}, within an ulp: 2<sup>k</sup> e<sup>r</sup>, where r is at most half of ln 2. */
    static double exp(double x) {
        double rounded = Math.fma(x, LOG2_E, ROUNDER);
        double k = rounded - ROUNDER;
        double high = Math.fma(k, -LN_2_HIGH, x);
        double low = k * -LN_2_LOW;
        double r = high + low;
        // Interpolates (e^r - 1 - r) / r^2 at Chebyshev's nodes.
        double p = 0x1.1f7301a8f0b13p-29;
        p = Math.fma(p, r, 0x1.af4de6a36d4ffp-26);
        p = Math.fma(p, r, 0x1.27e4db6533465p-22);
        p = Math.fma(p, r, 0x1.71de0232f4775p-19);
        p = Math.fma(p, r, 0x1.a01a01a6d84aap-16);
        p = Math.fma(p, r, 0x1.a01a01abe78f9p-13);
        p = Math.fma(p, r, 0x1.6c16c16c162d5p-10);
        p = Math.fma(p, r, 0x1.11111111100dcp-7);
        p = Math.fma(p, r, 0x1.5555555555556p-5);
        p = Math.fma(p, r, 0x1.5555555555557p-3);
        p = Math.fma(p, r, 0.5);
        double y = 1 + (high + Math.fma(r * r, p, low));
        int power = (int) Double.doubleToRawLongBits(rounded);
        if (Math.abs(x) < 708) return Double.longBitsToDouble(Double.doubleToRawLongBits(y) + ((long) power << 52));
        if (Math.abs(x) < 746) return y * twoTo(power >> 1) * twoTo(power - (power >> 1));
        return x < 0 ? 0 : x + Double.POSITIVE_INFINITY;
    }

    private static double twoTo(int power) {
        return Double.longBitsToDouble((long) (power + 1023) << 52);
    }

    /** {@link Math#log}, within an ulp: k ln 2 + ln(1 + f), where 1 + f is within a factor of the root of 2 from 1. */
    static double log(double x) {
        long bits = Double.doubleToRawLongBits(x);
        int scaled = 0;
        if (Integer.compareUnsigned((int) (bits >> 32) - 0x00100000, 0x7FE00000) >= 0) {
            if (!(x > 0 && x < 1)) return x == 0 ? Double.NEGATIVE_INFINITY : x > 0 ? x : Double.NaN;
            bits = Double.doubleToRawLongBits(x * 0x1p54);
            scaled = 54;
        }
        int power = ((int) (bits >> 32) - ROOT_HALF) >> 20;
        double f = Double.longBitsToDouble(bits - ((long) power << 52)) - 1;
        double k = power - scaled;
        // ln(1 + f) = 2 atanh(s) = f - f^2 / 2 + s (f^2 / 2 + z p), where p interpolates (2 atanh(s) / s - 2) / z.
        double s = f / (2 + f);
        double z = s * s;
        double p = 0x1.2b58f4c8de051p-3;
        p = Math.fma(p, z, 0x1.39fe52a20d109p-3);
        p = Math.fma(p, z, 0x1.7462b5152e908p-3);
        p = Math.fma(p, z, 0x1.c71c62e40b94dp-3);
        p = Math.fma(p, z, 0x1.2492492df26cep-2);
        p = Math.fma(p, z, 0x1.99999999952d8p-2);
        p = Math.fma(p, z, 0x1.5555555555558p-1);
        double halfSquare = 0.5 * f * f;
        double small = Math.fma(s, Math.fma(z, p, halfSquare), k * LN_2_LOW);
        return Math.fma(k, LN_2_HIGH, f - (halfSquare - small));
    }

    /** Java's {@code x % y}. Each step takes up to 50 bits off the quotient, and is exact. */
    public static double remainder(double x, double y) {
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
