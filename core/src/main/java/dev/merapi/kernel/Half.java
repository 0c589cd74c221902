package dev.merapi.kernel;

/**
 * An IEEE 754 binary16 number as an element type, laid out as CUDA's {@code __half}. It only stores: compute in
 * {@code float}. Two are equal when their bits are.
 *
 * @param bits the sign, 5 bits of exponent and 10 bits of fraction
 */
public record Half(short bits) implements Comparable<Half> {
    /** {@return the nearest half, with ties to even} */
    public static Half of(float value) {
        return new Half(Float.floatToFloat16(value));
    }

    /** {@return the same number as a {@code float}, which is exact} */
    public float toFloat() {
        return Float.float16ToFloat(bits);
    }

    /** {@return the order of {@link Float#compare}} All NaNs tie, although their bits may differ. */
    @Override
    public int compareTo(Half other) {
        return Float.compare(toFloat(), other.toFloat());
    }

    /** {@return the number in decimal} */
    @Override
    public String toString() {
        return Float.toString(toFloat());
    }
}
