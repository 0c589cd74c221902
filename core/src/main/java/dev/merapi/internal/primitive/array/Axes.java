package dev.merapi.internal.primitive.array;

import java.math.BigInteger;
import org.jspecify.annotations.Nullable;

/**
 * The sizes of axes, the innermost first, by which a kernel turns an index into coordinates.
 *
 * @param reciprocal 2<sup>63 + shift</sup> over the size, rounded up and unsigned, which divides every index exactly
 */
public record Axes(
        long size, long reciprocal, int shift, @Nullable Axes next) {
    /** Every size is positive. */
    public static @Nullable Axes of(long... sizes) {
        Axes first = null;
        for (int i = sizes.length - 1; i >= 0; i--) {
            int shift = Long.SIZE - Long.numberOfLeadingZeros(sizes[i] - 1);
            first = new Axes(sizes[i], first == null ? 0 : reciprocalOf(sizes[i], shift), shift, first);
        }
        return first;
    }

    /** How many places there are in axes of these sizes. */
    public static long count(long[] sizes) {
        long count = 1;
        for (long size : sizes) count *= size;
        return count;
    }

    private static long reciprocalOf(long size, int shift) {
        if (Long.bitCount(size) == 1) return Long.MIN_VALUE;
        if (shift >= Integer.SIZE)
            return BigInteger.ONE
                            .shiftLeft(63 + shift)
                            .divide(BigInteger.valueOf(size))
                            .longValue()
                    + 1;
        long high = 1L << (31 + shift);
        return ((high / size) << Integer.SIZE) + ((high % size) << Integer.SIZE) / size + 1;
    }

    /** The coordinates of an index below the product of the sizes. */
    public Link placeOf(long index) {
        if (next == null) return new Link(index, null);
        long outer = Math.unsignedMultiplyHigh(index << 1, reciprocal) >>> shift;
        return new Link(index - outer * size, next.placeOf(outer));
    }
}
