package dev.merapi.internal.kernel.math;

/** The error functions of doubles. */
public final class DoubleErrorFunctions {
    private static final double LOG2_E = 0x1.71547652b82fep0;
    private static final double LN_2 = 0x1.62e42fefa39efp-1;
    private static final double LN_2_LOW = 0x1.abc9e3b39803fp-56;
    /** Adding this rounds a small number to an integer. The sum's low bits hold that, plus twice an exponent's bias. */
    private static final double ROUNDER = 0x1.8p52 + 2 * Double.MAX_EXPONENT;
    /** Here erfc has rounded to zero. */
    private static final double END = 27.5;

    private DoubleErrorFunctions() {}

    public static double erf(double x) {
        double a = Math.abs(x);
        return Math.copySign(a < 1 ? Math.fma(excess(a * a), a, a) : 1 - tail(a), x);
    }

    public static double erfc(double x) {
        if (Math.abs(x) < 1) return Math.fma(excess(x * x), -x, 1 - x);
        double tail = tail(Math.abs(x));
        return x < 0 ? 2 - tail : tail;
    }

    /** erf(x) / x - 1, for z = x<sup>2</sup> up to 1. */
    private static double excess(double z) {
        double p = -0x1.abe1004c263f1p-31;
        p = Math.fma(p, z, 0x1.d7298f0290a9p-27);
        p = Math.fma(p, z, -0x1.5c08c58c8dedp-23);
        p = Math.fma(p, z, 0x1.b97ffcd589cc3p-20);
        p = Math.fma(p, z, -0x1.f4ca4de40ff53p-17);
        p = Math.fma(p, z, 0x1.f9a2ba5a675fap-14);
        p = Math.fma(p, z, -0x1.c02db035571f1p-11);
        p = Math.fma(p, z, 0x1.565bccf8bd912p-8);
        p = Math.fma(p, z, -0x1.b82ce311f49a9p-6);
        p = Math.fma(p, z, 0x1.ce2f21a040a5ep-4);
        p = Math.fma(p, z, -0x1.812746b0379b4p-2);
        p = Math.fma(p, z, 0x1.06eba8214db68p-3);
        return p;
    }

    /** erfc(x), from 1 on. */
    private static double tail(double x) {
        double a = Math.min(x, END);
        // This is 0 where the polynomial is steepest, so its rounding costs little.
        double v = (a - 1) / (a + 3);
        // a erfc(a) e^(a^2)
        double p = 0x1.9ccd7f13d6426p-14;
        p = Math.fma(p, v, -0x1.67f404d70b7b1p-11);
        p = Math.fma(p, v, 0x1.f5d69d2d8299fp-10);
        p = Math.fma(p, v, -0x1.4cc32bf2c72b6p-9);
        p = Math.fma(p, v, 0x1.85808a986f891p-10);
        p = Math.fma(p, v, -0x1.be57cb6856eb4p-11);
        p = Math.fma(p, v, 0x1.75a2ae3348725p-10);
        p = Math.fma(p, v, 0x1.c87db044e0cfcp-10);
        p = Math.fma(p, v, -0x1.427d18abbfe6ap-8);
        p = Math.fma(p, v, -0x1.efab317e5e3f9p-8);
        p = Math.fma(p, v, 0x1.19b593bf3619p-6);
        p = Math.fma(p, v, 0x1.07aac8b3bec96p-5);
        p = Math.fma(p, v, -0x1.7f4792a5f932fp-4);
        p = Math.fma(p, v, -0x1.1b072922e0f39p-4);
        p = Math.fma(p, v, 0x1.400ed6bc9d7acp-1);
        p = Math.fma(p, v, -0x1.529bcfa48ce21p0);
        p = Math.fma(p, v, 0x1.9fb4594067dcp0);
        p = Math.fma(p, v, -0x1.48b1ab2f70c32p0);
        p = Math.fma(p, v, 0x1.3c27283c32cbcp-1);
        p = Math.fma(p, v, 0x1.b5d8780f956b2p-2);
        return timesGaussian(p / a, a);
    }

    /** {@code factor} times e to the power of -a<sup>2</sup>. {@link Math#exp} would differ between devices. */
    private static double timesGaussian(double factor, double a) {
        double square = a * a;
        double rounded = Math.fma(square, -LOG2_E, ROUNDER);
        double k = rounded - ROUNDER;
        double r = Math.fma(k, -LN_2, -square) + Math.fma(k, -LN_2_LOW, Math.fma(-a, a, square));
        // (e^r - 1 - r) / r^2
        double p = 0x1.af6eb812d8a52p-26;
        p = Math.fma(p, r, 0x1.28b106a442964p-22);
        p = Math.fma(p, r, 0x1.71ddee552f203p-19);
        p = Math.fma(p, r, 0x1.a01995abb34cdp-16);
        p = Math.fma(p, r, 0x1.a01a01b44ed79p-13);
        p = Math.fma(p, r, 0x1.6c16c1860b85p-10);
        p = Math.fma(p, r, 0x1.111111110e9e9p-7);
        p = Math.fma(p, r, 0x1.555555554fdf9p-5);
        p = Math.fma(p, r, 0x1.555555555555cp-3);
        p = Math.fma(p, r, 0x1.000000000000cp-1);
        double y = Math.fma(factor, Math.fma(r * r, p, r), factor);
        // 2^k comes in two halves, since it may be too small for a double.
        long exponents = Double.doubleToRawLongBits(rounded);
        long half = (exponents >> 1) << 52;
        return y * Double.longBitsToDouble(half) * Double.longBitsToDouble((exponents << 52) - half);
    }
}
