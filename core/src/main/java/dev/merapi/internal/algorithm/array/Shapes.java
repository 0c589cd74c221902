package dev.merapi.internal.algorithm.array;

import dev.merapi.internal.algorithm.Sizes;
import dev.merapi.internal.primitive.array.Axes;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The rules of shapes. */
final class Shapes {
    static final int MAX_AXES = 8;

    private Shapes() {}

    static String text(long[] shape) {
        return Arrays.toString(shape);
    }

    /** The number of elements of a shape that is allowed. */
    static long checkedSize(long[] shape) {
        if (shape.length > MAX_AXES)
            throw Sizes.invalid("an array has at most " + MAX_AXES + " axes, and not " + shape.length);
        long product = 1;
        for (long size : shape) {
            if (size < 0) throw Sizes.invalid("the shape " + text(shape) + " has a negative size");
            if (size > Long.MAX_VALUE / product)
                throw Sizes.invalid("the shape " + text(shape) + " is too large for a long to count");
            product *= Math.max(1, size);
        }
        return sizeOf(shape);
    }

    static long sizeOf(long[] shape) {
        return Axes.count(shape);
    }

    /** The shape to which both are broadcast, or null if there is none. */
    static long @Nullable [] common(long[] first, long[] second) {
        int rank = Math.max(first.length, second.length);
        long[] both = withRank(first, rank);
        long[] other = withRank(second, rank);
        for (int axis = 0; axis < rank; axis++) {
            if (both[axis] == 1) both[axis] = other[axis];
            else if (other[axis] != 1 && other[axis] != both[axis]) return null;
        }
        return both;
    }

    /** A copy with axes of size 1 in front. */
    static long[] withRank(long[] shape, int rank) {
        long[] longer = new long[rank];
        Arrays.fill(longer, 1);
        System.arraycopy(shape, 0, longer, rank - shape.length, shape.length);
        return longer;
    }

    static long[] with(long[] shape, long... more) {
        long[] longer = Arrays.copyOf(shape, shape.length + more.length);
        System.arraycopy(more, 0, longer, shape.length, more.length);
        return longer;
    }

    /** The axes in their order. */
    static int[] axes(int rank) {
        int[] axes = new int[rank];
        for (int axis = 0; axis < rank; axis++) axes[axis] = axis;
        return axes;
    }

    /** The axes in their order, but for one that has moved to the end. */
    static int[] axesEndingWith(int rank, int last) {
        int[] axes = axes(rank);
        System.arraycopy(axes, last + 1, axes, last, rank - last - 1);
        axes[rank - 1] = last;
        return axes;
    }
}
