package dev.merapi.internal.kernel.math;

/** Powers of e, as 2<sup>k</sup> e<sup>r</sup> with an integer k, and an r of at most half of ln 2. */
public final class Exponentials {
    static final float LN_2 = 0x1.62e43p-1f;
    static final float LN_2_LOW = -0x1.05c61p-29f;
    static final float LOG2_E = 0x1.715476p0f;
    static final float LOG2_E_LOW = 0x1.4ae0cp-26f;
    /** Adding this rounds a small number to an integer. The sum's low bits hold that, plus twice an exponent's bias. */
    private static final float ROUNDER = 0x1.8p23f + 2 * Float.MAX_EXPONENT;

    private Exponentials() {}

    public static float exp(float x) {
        float clamped = Math.min(Math.max(x, -105f), 89f);
        float rounded = Math.fma(clamped, LOG2_E, ROUNDER);
        float k = rounded - ROUNDER;
        float r = Math.fma(k, -LN_2_LOW, Math.fma(k, -LN_2, clamped));
        return scale(Math.fma(slope(r), r, 1f), rounded);
    }

    /** 2<sup>x + low</sup>, for a tiny {@code low} and an x of at most 250 in size. */
    static float exp2(float x, float low) {
        float rounded = x + ROUNDER;
        float r = Math.fma(x - (rounded - ROUNDER), LN_2, low * LN_2);
        return scale(Math.fma(slope(r), r, 1f), rounded);
    }

    /** {@code factor} times e<sup>x + low</sup>, for a tiny {@code low} and an x of at most 170 in size. */
    static float timesExp(float factor, float x, float low) {
        float rounded = Math.fma(x, LOG2_E, ROUNDER);
        float k = rounded - ROUNDER;
        float r = Math.fma(k, -LN_2, x) + Math.fma(k, -LN_2_LOW, low);
        return scale(Math.fma(factor * r, slope(r), factor), rounded);
    }

    /** (e<sup>r</sup> - 1) / r. */
    private static float slope(float r) {
        float p = 0x1.6a4d72p-10f;
        p = Math.fma(p, r, 0x1.12398ap-7f);
        p = Math.fma(p, r, 0x1.5558bp-5f);
        p = Math.fma(p, r, 0x1.555492p-3f);
        p = Math.fma(p, r, 0x1.fffffcp-2f);
        return Math.fma(p, r, 1f);
    }

    /** Multiplies by 2<sup>k</sup> in two halves, so that the last product overflows or underflows as it should. */
    private static float scale(float y, float rounded) {
        int exponents = Float.floatToRawIntBits(rounded);
        int half = (exponents >> 1) << 23;
        return y * Float.intBitsToFloat(half) * Float.intBitsToFloat((exponents << 23) - half);
    }
}
