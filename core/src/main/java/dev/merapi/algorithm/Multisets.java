package dev.merapi.algorithm;

import dev.merapi.internal.algorithm.family.SetOperation;
import dev.merapi.kernel.DeviceComparator;

/**
 * Algorithms that combine two sorted ranges into a sorted vector. An element may occur many times: below, it occurs
 * {@code m} times on the left and {@code n} times on the right. {@link Keyed} has the same for keys with values.
 *
 * <p>Ranges that are not sorted by the given order still merge into all their elements, in an unspecified order.
 * The other operations then give some of those, and none twice. The same holds for a comparator that is no order. The
 * {@linkplain dev.merapi.algorithm package's rules} hold for every method.
 */
public final class Multisets {
    private Multisets() {}

    /** {@return all elements: the {@code m} of the left, and then the {@code n} of the right} */
    public static <T> DeviceVector<T> merge(
            DeviceRange<T> left, DeviceRange<T> right, DeviceComparator<? super T> order) {
        return SetOperation.MERGE.of(left, right, order);
    }

    /** Writes the merge to a target that is as large as both ranges together. It does not work in place. */
    public static <T> void merge(
            DeviceRange<T> left, DeviceRange<T> right, DeviceComparator<? super T> order, DeviceSpan<T> target) {
        SetOperation.MERGE.into(left, right, order, target);
    }

    /** {@return the {@code m} of the left, and then the last {@code n - m} of the right} */
    public static <T> DeviceVector<T> union(
            DeviceRange<T> left, DeviceRange<T> right, DeviceComparator<? super T> order) {
        return SetOperation.UNION.of(left, right, order);
    }

    /**
     * Writes the union to the front of a target, as {@link DeviceStream#compactTo} writes a stream.
     *
     * @return the number of elements
     */
    public static <T> long union(
            DeviceRange<T> left, DeviceRange<T> right, DeviceComparator<? super T> order, DeviceSpan<T> target) {
        return SetOperation.UNION.into(left, right, order, target);
    }

    /** {@return the first {@code min(m, n)} of the left} */
    public static <T> DeviceVector<T> intersection(
            DeviceRange<T> left, DeviceRange<T> right, DeviceComparator<? super T> order) {
        return SetOperation.INTERSECTION.of(left, right, order);
    }

    /**
     * Writes the intersection to the front of a target, as {@link DeviceStream#compactTo} writes a stream.
     *
     * @return the number of elements
     */
    public static <T> long intersection(
            DeviceRange<T> left, DeviceRange<T> right, DeviceComparator<? super T> order, DeviceSpan<T> target) {
        return SetOperation.INTERSECTION.into(left, right, order, target);
    }

    /** {@return the last {@code m - n} of the left} */
    public static <T> DeviceVector<T> difference(
            DeviceRange<T> left, DeviceRange<T> right, DeviceComparator<? super T> order) {
        return SetOperation.DIFFERENCE.of(left, right, order);
    }

    /**
     * Writes the difference to the front of a target, as {@link DeviceStream#compactTo} writes a stream.
     *
     * @return the number of elements
     */
    public static <T> long difference(
            DeviceRange<T> left, DeviceRange<T> right, DeviceComparator<? super T> order, DeviceSpan<T> target) {
        return SetOperation.DIFFERENCE.into(left, right, order, target);
    }

    /** {@return the last {@code m - n} of the left, or the last {@code n - m} of the right} */
    public static <T> DeviceVector<T> symmetricDifference(
            DeviceRange<T> left, DeviceRange<T> right, DeviceComparator<? super T> order) {
        return SetOperation.SYMMETRIC_DIFFERENCE.of(left, right, order);
    }

    /**
     * Writes the symmetric difference to the front of a target, as {@link DeviceStream#compactTo} writes a stream.
     *
     * @return the number of elements
     */
    public static <T> long symmetricDifference(
            DeviceRange<T> left, DeviceRange<T> right, DeviceComparator<? super T> order, DeviceSpan<T> target) {
        return SetOperation.SYMMETRIC_DIFFERENCE.into(left, right, order, target);
    }
}
