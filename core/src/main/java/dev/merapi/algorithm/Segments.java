package dev.merapi.algorithm;

import dev.merapi.internal.algorithm.family.Segmentation;
import dev.merapi.kernel.DeviceBinaryOperator;
import dev.merapi.kernel.DeviceComparator;

/**
 * Algorithms on each segment of a range, for many small segments as for few large ones. Segment {@code i} reaches from
 * {@code offsets[i]} up to, but without, {@code offsets[i + 1]}, so there is one offset more than there are segments.
 * Segments may be empty, and need not cover the range.
 *
 * {@snippet :
 * DeviceRange<Long> rows = DeviceRange.counting(gpu, 0, width, height + 1);
 * DeviceVector<Float> rowSums = Segments.reduce(matrix, rows, 0f, Float::sum);
 * }
 *
 * <p>Each method first waits for a check of the offsets: none at all is refused with {@code INVALID_SIZE}, and one that
 * is below its predecessor or outside the range with {@code INVALID_VALUE}. Floats and doubles are
 * refused with {@code UNSUPPORTED_TYPE}. The {@linkplain dev.merapi.algorithm
 * package's rules} hold for every method.
 */
public final class Segments {
    private Segments() {}

    /**
     * {@return a new vector that has, for each segment, {@code initial} combined with its elements in order} It has the
     * same bits on every run on one device.
     */
    public static <T> DeviceVector<T> reduce(
            DeviceRange<T> values, DeviceRange<? extends Number> offsets, T initial, DeviceBinaryOperator<T> op) {
        return Segmentation.reduce(values, offsets, initial, op);
    }

    /** Writes each segment's reduction to a target with one element for each. It does not work in place. */
    public static <T> void reduce(
            DeviceRange<T> values,
            DeviceRange<? extends Number> offsets,
            T initial,
            DeviceBinaryOperator<T> op,
            DeviceSpan<T> target) {
        Segmentation.reduce(values, offsets, initial, op, target);
    }

    /**
     * Sorts each segment as {@link DeviceSpan#sort(DeviceComparator)} does. Each keeps its own elements, also if the
     * comparator is no order.
     */
    public static <T> void sort(
            DeviceSpan<T> values, DeviceRange<? extends Number> offsets, DeviceComparator<? super T> order) {
        Segmentation.sort(values, offsets, order);
    }
}
