package dev.merapi.algorithm;

import dev.merapi.internal.algorithm.Ranges;
import dev.merapi.internal.primitive.Bisection;
import dev.merapi.kernel.DeviceComparator;
import dev.merapi.kernel.DevicePredicate;
import java.util.Objects;

/**
 * Binary searches in sorted and partitioned ranges, and the tests for those properties.
 *
 * {@snippet :
 * DeviceRange<Long> buckets = Searches.upperBounds(edges, samples, Float::compare);
 * }
 *
 * <p>A search in a range that is not in order gives some index from 0 to the size. The {@linkplain dev.merapi.algorithm
 * package's rules} hold for every method.
 */
public final class Searches {
    private Searches() {}

    /** {@return the first index whose element is not less than {@code value}, or the size} */
    public static <T> long lowerBound(DeviceRange<T> sorted, T value, DeviceComparator<? super T> order) {
        return lowerBounds(Ranges.ended(sorted), single(sorted, value), order).first();
    }

    /** {@return the first index whose element is greater than {@code value}, or the size} */
    public static <T> long upperBound(DeviceRange<T> sorted, T value, DeviceComparator<? super T> order) {
        return upperBounds(Ranges.ended(sorted), single(sorted, value), order).first();
    }

    /** {@return whether an element compares as equal to {@code value}} */
    public static <T> boolean contains(DeviceRange<T> sorted, T value, DeviceComparator<? super T> order) {
        return containsEach(Ranges.ended(sorted), single(sorted, value), order).first();
    }

    /** {@return the lazy {@link #lowerBound} of each value} */
    public static <T> DeviceRange<Long> lowerBounds(
            DeviceRange<T> sorted, DeviceRange<T> values, DeviceComparator<? super T> order) {
        Objects.requireNonNull(order, "order");
        return Ranges.lookUp(sorted, values, (in, size, value) -> Bisection.lowerBound(in, 0, size, value, order));
    }

    /** {@return the lazy {@link #upperBound} of each value} */
    public static <T> DeviceRange<Long> upperBounds(
            DeviceRange<T> sorted, DeviceRange<T> values, DeviceComparator<? super T> order) {
        Objects.requireNonNull(order, "order");
        return Ranges.lookUp(sorted, values, (in, size, value) -> Bisection.upperBound(in, 0, size, value, order));
    }

    /** {@return lazily, whether the sorted range {@link #contains} each value} */
    public static <T> DeviceRange<Boolean> containsEach(
            DeviceRange<T> sorted, DeviceRange<T> values, DeviceComparator<? super T> order) {
        Objects.requireNonNull(order, "order");
        return Ranges.lookUp(sorted, values, (in, size, value) -> {
            long index = Bisection.lowerBound(in, 0, size, value, order);
            return index < size && order.compare(in.at(index), value) == 0;
        });
    }

    /** {@return the length of the longest sorted prefix} It stops early. */
    public static <T> long sortedUntil(DeviceRange<T> range, DeviceComparator<? super T> order) {
        long index = firstDescent(range, order);
        return index < 0 ? range.size() : index;
    }

    /** {@return whether no element is greater than its successor} It stops early. */
    public static <T> boolean isSorted(DeviceRange<T> range, DeviceComparator<? super T> order) {
        return firstDescent(range, order) < 0;
    }

    /** {@return the first index whose element fails a test, or the size, in a range that is partitioned by it} */
    public static <T> long partitionPoint(DeviceRange<T> partitioned, DevicePredicate<? super T> test) {
        Objects.requireNonNull(test, "test");
        DeviceRange<Long> point = Ranges.lookUp(
                Ranges.ended(partitioned),
                Ranges.counting(partitioned.queue(), 1),
                (in, size, _) -> Bisection.prefixEnd(in, 0, size, test));
        return point.first();
    }

    /** {@return whether all elements that pass a test come before all that fail it} It stops early. */
    public static <T> boolean isPartitioned(DeviceRange<T> range, DevicePredicate<? super T> test) {
        Objects.requireNonNull(test, "test");
        return isSorted(Ranges.ended(range).map(test::test), (Boolean a, Boolean b) -> Boolean.compare(b, a));
    }

    private static <T> long firstDescent(DeviceRange<T> range, DeviceComparator<? super T> order) {
        Objects.requireNonNull(order, "order");
        DeviceRange<Boolean> descents = Ranges.adjacent(
                Ranges.ended(range), _ -> false, (previous, current) -> order.compare(previous, current) > 0);
        return descents.indexOf(descent -> descent);
    }

    private static <T> DeviceRange<T> single(DeviceRange<T> beside, T value) {
        return DeviceRange.constant(beside.queue().context(), value, 1);
    }
}
