package dev.merapi.internal.algorithm.array;

import dev.merapi.internal.primitive.array.Unravelling;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Where the elements of a shape lie in a range. No stride is negative, and that of an axis of size 1 is 0. */
@SuppressWarnings("ArrayRecordComponent") // never changed and never compared
record Layout(long offset, long[] shape, long[] strides) {
    /** It takes over the strides. */
    static Layout of(long offset, long[] shape, long[] strides) {
        for (int axis = 0; axis < shape.length; axis++) {
            if (shape[axis] == 1) strides[axis] = 0;
        }
        return new Layout(Shapes.sizeOf(shape) == 0 ? 0 : offset, shape, strides);
    }

    static Layout dense(long[] shape) {
        return packed(shape, Shapes.axes(shape.length), 1);
    }

    /**
     * One with no gaps but those that start each row at a multiple.
     *
     * @param order all axes, the outermost first
     */
    static Layout packed(long[] shape, int[] order, long multiple) {
        long[] strides = new long[shape.length];
        long stride = 1;
        for (int i = order.length - 1; i >= 0; i--) {
            strides[order[i]] = stride;
            stride = Math.ceilDiv(stride * Math.max(1, shape[order[i]]), multiple) * multiple;
        }
        return of(0, shape, strides);
    }

    long size() {
        return Shapes.sizeOf(shape);
    }

    /** How many elements of the range lie from the first to the last. */
    long extent() {
        long extent = 1;
        for (int axis = 0; axis < shape.length; axis++) extent += (shape[axis] - 1) * strides[axis];
        return size() == 0 ? 0 : extent;
    }

    /** Whether row-major order goes through the range one by one. */
    boolean isDense() {
        return size() == 0 || Arrays.equals(strides, dense(shape).strides);
    }

    /** The first axes in the order of their strides, the widest first. Those that repeat come before all. */
    int[] order(int count) {
        int[] order = Shapes.axes(count);
        for (int i = 1; i < count; i++) {
            int place = i;
            for (; place > 0 && isWider(i, order[place - 1]); place--) order[place] = order[place - 1];
            order[place] = i;
        }
        return order;
    }

    boolean isWider(int axis, int other) {
        return Long.compareUnsigned(strides[axis] - 1, strides[other] - 1) > 0;
    }

    Layout permuted(int[] axes) {
        long[] newShape = new long[axes.length];
        long[] newStrides = new long[axes.length];
        for (int i = 0; i < axes.length; i++) {
            newShape[i] = shape[axes[i]];
            newStrides[i] = strides[axes[i]];
        }
        return new Layout(offset, newShape, newStrides);
    }

    Layout sliced(int axis, long from, long to) {
        long[] newShape = shape.clone();
        newShape[axis] = to - from;
        return of(offset + from * strides[axis], newShape, strides.clone());
    }

    /** To a shape that it fits. */
    Layout broadcast(long[] larger) {
        long[] newStrides = new long[larger.length];
        System.arraycopy(strides, 0, newStrides, larger.length - shape.length, shape.length);
        return of(offset, larger, newStrides);
    }

    /** The same elements in a shape of the same size, or null if no strides give them. */
    @Nullable
    Layout reshaped(long[] other) {
        if (size() == 0) return dense(other);
        Iterator<Framing.Dimension> groups =
                Framing.merged(Shapes.axes(shape.length), List.of(this)).iterator();
        long[] newStrides = new long[other.length];
        long left = 1;
        long stride = 0;
        for (int axis = other.length - 1; axis >= 0; axis--) {
            if (left == 1 && other[axis] > 1) {
                Framing.Dimension group = groups.next();
                left = group.size();
                stride = group.strideIn(this);
            }
            if (left % other[axis] != 0) return null;
            newStrides[axis] = stride;
            left /= other[axis];
            stride *= other[axis];
        }
        return of(offset, other, newStrides);
    }

    /** For the elements from {@code first} on, relative to the offset. It has at least two elements. */
    Unravelling unravelled(long first) {
        List<Framing.Dimension> groups = Framing.merged(Shapes.axes(shape.length), List.of(this));
        return Unravelling.of(Framing.sizes(groups), Framing.strides(groups, this), first);
    }
}
