package dev.merapi.internal.kernel.math;

import static dev.merapi.internal.kernel.math.Exponentials.LN_2;
import static dev.merapi.internal.kernel.math.Exponentials.LN_2_LOW;
import static dev.merapi.internal.kernel.math.Exponentials.LOG2_E;
import static dev.merapi.internal.kernel.math.Exponentials.LOG2_E_LOW;

/** The logarithm, and the power that is built on it. Both split x into 2<sup>k</sup> (1 + f). */
public final class Logarithms {
    /** The bits of the square root of a half, which is the least 1 + f. */
    private static final int ROOT_HALF = 0x3F3504F3;

    private static final float TWELFTH = 0x1.555556p-4f;
    private static final float TWELFTH_LOW = -0x1.555556p-29f;
    /** Two to the power of more than this overflows, and its inverse rounds to zero. */
    private static final float EXTREME = 160;

    private Logarithms() {}

    public static float log(float x) {
        int split = split(x);
        float k = exponent(split);
        float f = fraction(split);
        // (ln(1 + f) - f) / f^2
        float p = -0x1.3845eep-4f;
        p = Math.fma(p, f, 0x1.087572p-3f);
        p = Math.fma(p, f, -0x1.0f49acp-3f);
        p = Math.fma(p, f, 0x1.226cp-3f);
        p = Math.fma(p, f, -0x1.54249ap-3f);
        p = Math.fma(p, f, 0x1.99a424p-3f);
        p = Math.fma(p, f, -0x1.000436p-2f);
        p = Math.fma(p, f, 0x1.55555p-2f);
        p = Math.fma(p, f, -0x1.fffff8p-2f);
        float y = Math.fma(k, LN_2, f + Math.fma(p * f, f, k * LN_2_LOW));
        return isPositiveAndFinite(x) ? y : logAtEdge(x);
    }

    public static float pow(float x, float y) {
        float base = Math.abs(x);
        float size = isPositiveAndFinite(base) ? positivePow(base, y) : Exponentials.exp(y * logAtEdge(base));
        // Larger floats are all even.
        int whole = Math.abs(y) < 0x1p24f ? (int) y : 0;
        boolean integral = (float) whole == y || Math.abs(y) >= 0x1p24f;
        if (!integral) return isPositiveAndFinite(-x) ? Float.NaN : size;
        float signed = (whole & 1) == 0 ? size : Math.copySign(size, x);
        return y == 0 ? 1 : y == 1 ? x : signed;
    }

    /** The product with y magnifies the logarithm's error by up to 128, so its terms are pairs of floats. */
    private static float positivePow(float x, float y) {
        int split = split(x);
        float k = exponent(split);
        float f = fraction(split);

        // ln(1 + f) = 2 atanh(s / 2), where s = 2 f / (2 + f). The low part makes up for an inexact quotient.
        float inverse = inverseOfOnePlusHalf(f);
        float s = f * inverse;
        float sLow = Math.fma(-0.5f * f, s, f - s) * inverse;

        // That is s + s^3 / 12 + s^5 p.
        float z = s * s;
        float cube = s * z;
        float cubeLow = Math.fma(s, Math.fma(s, s, -z), Math.fma(s, z, -cube));
        float p = 0x1.dfa1b8p-12f;
        p = Math.fma(p, z, 0x1.24527ep-9f);
        p = Math.fma(p, z, 0x1.999ap-7f);
        float ln = Math.fma(cube, TWELFTH, s);
        float lnLow = Math.fma(cube, TWELFTH, s - ln) + Math.fma(0.25f * z, sLow, sLow);
        lnLow = Math.fma(cube, Math.fma(z, p, TWELFTH_LOW), Math.fma(cubeLow, TWELFTH, lnLow));

        float rough = Math.fma(ln, LOG2_E, k);
        float rest = Math.fma(lnLow, LOG2_E, Math.fma(ln, LOG2_E_LOW, Math.fma(ln, LOG2_E, k - rough)));
        float log2 = rough + rest;
        float log2Low = rest - (log2 - rough);

        float power = y * log2;
        float powerLow = Math.fma(y, log2Low, Math.fma(y, log2, -power));
        return Exponentials.exp2(
                Math.min(Math.max(power, -EXTREME), EXTREME), Math.abs(power) < EXTREME ? powerLow : 0);
    }

    /** 1 / (1 + f / 2), from a polynomial and a step of Newton's. */
    private static float inverseOfOnePlusHalf(float f) {
        float p = -0x1.d4107p-4f;
        p = Math.fma(p, f, 0x1.066beep-2f);
        p = Math.fma(p, f, -0x1.00654ap-1f);
        p = Math.fma(p, f, 0x1.fff4b4p-1f);
        return Math.fma(p, Math.fma(-0.5f * f, p, 1 - p), p);
    }

    /** Holds k above the 23 bits that tell f. An int has just the room for the k of every positive float. */
    private static int split(float x) {
        int scaled = Float.floatToRawIntBits(x * 0x1p23f) - (23 << 23);
        return (x < Float.MIN_NORMAL ? scaled : Float.floatToRawIntBits(x)) - ROOT_HALF;
    }

    private static float exponent(int split) {
        return (float) (split >> 23);
    }

    private static float fraction(int split) {
        return Float.intBitsToFloat((split & 0x7FFFFF) + ROOT_HALF) - 1;
    }

    private static boolean isPositiveAndFinite(float x) {
        return x > 0 && x < Float.POSITIVE_INFINITY;
    }

    private static float logAtEdge(float x) {
        return x == 0 ? Float.NEGATIVE_INFINITY : x > 0 ? x : Float.NaN;
    }
}
