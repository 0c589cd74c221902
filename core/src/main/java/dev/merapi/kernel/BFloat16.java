package dev.merapi.kernel;

/**
 * The upper half of a {@code float} as an element type, laid out as CUDA's {@code __nv_bfloat16}. It only stores:
 * compute in {@code float}. Two are equal when their bits are.
 *
 * @param bits the sign, 8 bits of exponent and 7 bits of fraction
 */
public record BFloat16(short bits) implements Comparable<BFloat16> {
    private static final short NAN = 0x7fc0;

    /** {@return the nearest bfloat16, with ties to even} */
    public static BFloat16 of(float value) {
        return new BFloat16(round(value));
    }

    /** The compiler has an instruction for this on some devices. */
    private static short round(float value) {
        int wide = Float.floatToRawIntBits(value);
        int rounded = wide + 0x7fff + ((wide >>> 16) & 1);
        return Float.isNaN(value) ? NAN : (short) (rounded >>> 16);
    }

    /** {@return the same number as a {@code float}, which is exact} */
    public float toFloat() {
        return Float.intBitsToFloat(bits << 16);
    }

    /** {@return the order of {@link Float#compare}} All NaNs tie, although their bits may differ. */
    @Override
    public int compareTo(BFloat16 other) {
        return Float.compare(toFloat(), other.toFloat());
    }

    /** {@return the number in decimal} */
    @Override
    public String toString() {
        return Float.toString(toFloat());
    }
}
