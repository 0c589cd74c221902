package dev.merapi.internal.kernel.math;

/** The sine and the cosine, from the nearest number of quarter turns and the angle that is left. */
public final class Sines {
    private static final float TWO_OVER_PI = 0x1.45f306p-1f;
    private static final float HALF_PI = 0x1.921fb6p0f;
    private static final float HALF_PI_LOW = -0x1.777a5cp-25f;
    private static final float HALF_PI_LOWEST = -0x1.ee59dap-50f;
    /** Adding this rounds a small number to an integer, which the sum's low bits then hold. */
    private static final float ROUNDER = 0x1.8p23f;
    /** From here on, a float's product with 2 / π no longer finds the nearest quarter turn well enough. */
    private static final float LARGE = 0x1p16f;

    // The first 256 bits after the point of 2^-24 times 2 / π. As an array they would need a bounds check.
    private static final long TURNS_0 = 0x000000A2F9836E4EL;
    private static final long TURNS_1 = 0x441529FC2757D1F5L;
    private static final long TURNS_2 = 0x34DDC0DB6295993CL;
    private static final long TURNS_3 = 0x439041FE5163ABDEL;
    /** π times 2<sup>61</sup>. */
    private static final long FIXED_PI = 0x6487ED5110B4611AL;

    private Sines() {}

    public static float sin(float x) {
        int sign = Float.floatToRawIntBits(x) & Integer.MIN_VALUE;
        return Float.intBitsToFloat(Float.floatToRawIntBits(shiftedSine(Math.abs(x), 0)) ^ sign);
    }

    public static float cos(float x) {
        return shiftedSine(Math.abs(x), 1);
    }

    /** The sine of {@code a}, which is not negative, plus {@code shift} quarter turns. */
    private static float shiftedSine(float a, int shift) {
        float rounded = Math.fma(a, TWO_OVER_PI, ROUNDER);
        float k = rounded - ROUNDER;
        int quarters = Float.floatToRawIntBits(rounded);
        float r = Math.fma(k, -HALF_PI_LOWEST, Math.fma(k, -HALF_PI_LOW, Math.fma(k, -HALF_PI, a)));
        if (a >= LARGE && a < Float.POSITIVE_INFINITY) {
            long turn = partOfTurn(a);
            quarters = (int) ((turn + (1L << 61)) >>> 62);
            r = (float) Math.multiplyHigh(turn << 2, FIXED_PI) * 0x1p-62f;
        }
        quarters += shift;
        float sine = smallSine(r);
        float cosine = smallCosine(r);
        float y = (quarters & 1) == 0 ? sine : cosine;
        return (quarters & 2) == 0 ? y : -y;
    }

    /**
     * Payne and Hanek's reduction: the 64 bits after the point of a / 2π. Earlier bits of the constant would only add
     * whole turns. No float is within 2<sup>-32</sup> turns of an axis, so enough bits are left.
     */
    private static long partOfTurn(float a) {
        int bits = Float.floatToRawIntBits(a);
        long significand = (bits & 0x7FFFFF) | 0x800000;
        int skipped = (bits >> 23) - 128;
        boolean early = skipped < Long.SIZE;
        long middle = early ? TURNS_1 : TURNS_2;
        long high = window(early ? TURNS_0 : TURNS_1, middle, skipped & 63);
        long low = window(middle, early ? TURNS_2 : TURNS_3, skipped & 63);
        return significand * high + Math.unsignedMultiplyHigh(significand, low);
    }

    /** Shifts in two steps, since a shift by 64 is none. */
    private static long window(long first, long second, int start) {
        return (first << start) | (second >>> 1 >>> (63 - start));
    }

    private static float smallSine(float r) {
        float z = r * r;
        // (sin(r) / r - 1) / z
        float p = -0x1.994c32p-13f;
        p = Math.fma(p, z, 0x1.11076ap-7f);
        p = Math.fma(p, z, -0x1.555546p-3f);
        return Math.fma(p * z, r, r);
    }

    private static float smallCosine(float r) {
        float z = r * r;
        // (cos(r) - 1) / z
        float p = 0x1.99e0e4p-16f;
        p = Math.fma(p, z, -0x1.6c0c1ap-10f);
        p = Math.fma(p, z, 0x1.55554ap-5f);
        p = Math.fma(p, z, -0x1p-1f);
        return Math.fma(p, z, 1f);
    }
}
