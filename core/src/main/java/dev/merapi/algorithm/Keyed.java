package dev.merapi.algorithm;

import dev.merapi.error.ComputeException;
import dev.merapi.internal.algorithm.Ranges;
import dev.merapi.internal.algorithm.VectorPair;
import dev.merapi.internal.algorithm.family.KeyRuns;
import dev.merapi.internal.algorithm.family.SetOperation;
import dev.merapi.internal.algorithm.family.SetOperation.Side;
import dev.merapi.internal.algorithm.order.Sorts;
import dev.merapi.internal.kernel.order.NaturalOrder;
import dev.merapi.kernel.DeviceBiPredicate;
import dev.merapi.kernel.DeviceBinaryOperator;
import dev.merapi.kernel.DeviceComparator;
import java.util.Objects;

/**
 * Algorithms on keys and values that lie in two ranges of one size.
 *
 * {@snippet :
 * Keyed.sort(accounts, amounts);
 * try (var totals = Keyed.reduceRuns(accounts, amounts, Double::sum)) {
 *     List<Double> sums = totals.values().toList();
 * }
 * }
 *
 * <p>A <i>run</i> is a longest stretch of neighbours whose keys are equal: by {@code equals}, or by a given test that
 * takes a key and then its successor. An operator that rounds, as a float sum does, gives the same bits on every run on
 * one device. The {@linkplain dev.merapi.algorithm package's rules} hold for every method.
 */
public final class Keyed {
    private Keyed() {}

    /**
     * Two new vectors of one size, which close together.
     *
     * @param <K> the keys' type
     * @param <V> the values' type
     */
    public sealed interface Pairs<K, V> extends AutoCloseable permits VectorPair {
        /** {@return the keys} */
        DeviceVector<K> keys();

        /** {@return the value of each key} */
        DeviceVector<V> values();

        /** Closes both vectors. */
        @Override
        void close();
    }

    /** {@return the first key of each run, and the run's values combined in order} */
    public static <K, V> Pairs<K, V> reduceRuns(
            DeviceRange<K> keys, DeviceRange<V> values, DeviceBinaryOperator<V> op) {
        return reduceRuns(keys, values, op, Ranges.equality());
    }

    /** {@return the first key of each run by {@code equal}, and the run's values combined in order} */
    public static <K, V> Pairs<K, V> reduceRuns(
            DeviceRange<K> keys,
            DeviceRange<V> values,
            DeviceBinaryOperator<V> op,
            DeviceBiPredicate<? super K, ? super K> equal) {
        return KeyRuns.of(keys, values, equal).reduce(op);
    }

    /**
     * Writes the first key and the combined values of each run to the front of two targets. It does not work in place.
     *
     * @return the number of runs
     * @throws ComputeException {@code INVALID_SIZE} if they do not all fit, which is found after some are written
     */
    public static <K, V> long reduceRuns(
            DeviceRange<K> keys,
            DeviceRange<V> values,
            DeviceBinaryOperator<V> op,
            DeviceSpan<K> keyTarget,
            DeviceSpan<V> valueTarget) {
        return reduceRuns(keys, values, op, Ranges.equality(), keyTarget, valueTarget);
    }

    /**
     * Does what {@link #reduceRuns(DeviceRange, DeviceRange, DeviceBinaryOperator, DeviceSpan, DeviceSpan)} does, for
     * the runs by {@code equal}.
     *
     * @return the number of runs
     */
    public static <K, V> long reduceRuns(
            DeviceRange<K> keys,
            DeviceRange<V> values,
            DeviceBinaryOperator<V> op,
            DeviceBiPredicate<? super K, ? super K> equal,
            DeviceSpan<K> keyTarget,
            DeviceSpan<V> valueTarget) {
        return KeyRuns.of(keys, values, equal).reduce(op, keyTarget, valueTarget);
    }

    /** {@return the run-length encoding: the key and the length of each run} */
    public static <K> Pairs<K, Long> runLengths(DeviceRange<K> keys) {
        return reduceRuns(keys, ones(keys), Long::sum);
    }

    /**
     * Writes the key and the length of each run to the front of two targets, as {@link #reduceRuns(DeviceRange,
     * DeviceRange, DeviceBinaryOperator, DeviceSpan, DeviceSpan)} does.
     *
     * @return the number of runs
     * @since 0.2.0
     */
    public static <K> long runLengths(DeviceRange<K> keys, DeviceSpan<K> keyTarget, DeviceSpan<Long> lengthTarget) {
        return reduceRuns(keys, ones(keys), Long::sum, keyTarget, lengthTarget);
    }

    private static DeviceRange<Long> ones(DeviceRange<?> keys) {
        return Ranges.ended(keys).map(_ -> 1L);
    }

    /** {@return the first key and the first value of each run} */
    public static <K, V> Pairs<K, V> unique(DeviceRange<K> keys, DeviceRange<V> values) {
        return unique(keys, values, Ranges.equality());
    }

    /** {@return the first key and the first value of each run by {@code equal}} */
    public static <K, V> Pairs<K, V> unique(
            DeviceRange<K> keys, DeviceRange<V> values, DeviceBiPredicate<? super K, ? super K> equal) {
        return reduceRuns(keys, values, (first, _) -> first, equal);
    }

    /** {@return a new vector of the values' inclusive scan, which starts anew with each run} */
    public static <K, V> DeviceVector<V> inclusiveScan(
            DeviceRange<K> keys, DeviceRange<V> values, DeviceBinaryOperator<V> op) {
        return KeyRuns.of(keys, values, Ranges.equality()).scan(null, op);
    }

    /**
     * Writes the values' inclusive scan, which starts anew with each run by {@code equal}, to a target. It works in
     * place on the values, but not on the keys.
     */
    public static <K, V> void inclusiveScan(
            DeviceRange<K> keys,
            DeviceRange<V> values,
            DeviceBinaryOperator<V> op,
            DeviceBiPredicate<? super K, ? super K> equal,
            DeviceSpan<V> target) {
        KeyRuns.of(keys, values, equal).scan(null, op, target);
    }

    /** {@return a new vector of the values' exclusive scan, which starts from {@code initial} with each run} */
    public static <K, V> DeviceVector<V> exclusiveScan(
            DeviceRange<K> keys, DeviceRange<V> values, V initial, DeviceBinaryOperator<V> op) {
        return KeyRuns.of(keys, values, Ranges.equality()).scan(Objects.requireNonNull(initial, "initial"), op);
    }

    /**
     * Writes the values' exclusive scan, which starts from {@code initial} with each run by {@code equal}, to a target.
     * It works in place on the values, but not on the keys.
     */
    public static <K, V> void exclusiveScan(
            DeviceRange<K> keys,
            DeviceRange<V> values,
            V initial,
            DeviceBinaryOperator<V> op,
            DeviceBiPredicate<? super K, ? super K> equal,
            DeviceSpan<V> target) {
        KeyRuns.of(keys, values, equal).scan(Objects.requireNonNull(initial, "initial"), op, target);
    }

    /** Sorts the keys as {@link DeviceSpan#sort()} does, and moves each value with its key. */
    public static <K, V> void sort(DeviceSpan<K> keys, DeviceSpan<V> values) {
        Sorts.sort(keys, values, new NaturalOrder<>());
    }

    /**
     * Sorts the keys as {@link DeviceSpan#sort(DeviceComparator)} does, and moves each value with its key, also if the
     * comparator is no order or throws.
     */
    public static <K, V> void sort(DeviceSpan<K> keys, DeviceSpan<V> values, DeviceComparator<? super K> order) {
        Sorts.sort(keys, values, order);
    }

    /** {@return the {@linkplain Multisets#merge merge} of two sorted ranges of keys, with their values} */
    public static <K, V> Pairs<K, V> merge(
            DeviceRange<K> leftKeys,
            DeviceRange<V> leftValues,
            DeviceRange<K> rightKeys,
            DeviceRange<V> rightValues,
            DeviceComparator<? super K> order) {
        return SetOperation.MERGE.byKey(Side.of(leftKeys, leftValues), Side.of(rightKeys, rightValues), order);
    }

    /**
     * Writes the merge by keys to two targets, each as large as both sides together. It does not work in place.
     *
     * @since 0.2.0
     */
    public static <K, V> void merge(
            DeviceRange<K> leftKeys,
            DeviceRange<V> leftValues,
            DeviceRange<K> rightKeys,
            DeviceRange<V> rightValues,
            DeviceComparator<? super K> order,
            DeviceSpan<K> keyTarget,
            DeviceSpan<V> valueTarget) {
        SetOperation.MERGE.byKeyInto(
                Side.of(leftKeys, leftValues), Side.of(rightKeys, rightValues), order, keyTarget, valueTarget);
    }

    /** {@return the {@linkplain Multisets#union union} of two sorted ranges of keys, with their values} */
    public static <K, V> Pairs<K, V> union(
            DeviceRange<K> leftKeys,
            DeviceRange<V> leftValues,
            DeviceRange<K> rightKeys,
            DeviceRange<V> rightValues,
            DeviceComparator<? super K> order) {
        return SetOperation.UNION.byKey(Side.of(leftKeys, leftValues), Side.of(rightKeys, rightValues), order);
    }

    /**
     * Writes the union by keys to the front of two targets, as {@link DeviceStream#compactTo} writes a stream.
     *
     * @return the number of pairs
     * @since 0.2.0
     */
    public static <K, V> long union(
            DeviceRange<K> leftKeys,
            DeviceRange<V> leftValues,
            DeviceRange<K> rightKeys,
            DeviceRange<V> rightValues,
            DeviceComparator<? super K> order,
            DeviceSpan<K> keyTarget,
            DeviceSpan<V> valueTarget) {
        return SetOperation.UNION.byKeyInto(
                Side.of(leftKeys, leftValues), Side.of(rightKeys, rightValues), order, keyTarget, valueTarget);
    }

    /** {@return the {@linkplain Multisets#intersection intersection} of sorted keys, with the left ones' values} */
    public static <K, V> Pairs<K, V> intersection(
            DeviceRange<K> leftKeys,
            DeviceRange<V> leftValues,
            DeviceRange<K> rightKeys,
            DeviceComparator<? super K> order) {
        return SetOperation.INTERSECTION.byKey(Side.of(leftKeys, leftValues), Side.keysOnly(rightKeys), order);
    }

    /**
     * Writes the intersection by keys to the front of two targets, as {@link DeviceStream#compactTo} writes a stream.
     *
     * @return the number of pairs
     * @since 0.2.0
     */
    public static <K, V> long intersection(
            DeviceRange<K> leftKeys,
            DeviceRange<V> leftValues,
            DeviceRange<K> rightKeys,
            DeviceComparator<? super K> order,
            DeviceSpan<K> keyTarget,
            DeviceSpan<V> valueTarget) {
        return SetOperation.INTERSECTION.byKeyInto(
                Side.of(leftKeys, leftValues), Side.keysOnly(rightKeys), order, keyTarget, valueTarget);
    }

    /** {@return the {@linkplain Multisets#difference difference} of sorted keys, with the left ones' values} */
    public static <K, V> Pairs<K, V> difference(
            DeviceRange<K> leftKeys,
            DeviceRange<V> leftValues,
            DeviceRange<K> rightKeys,
            DeviceComparator<? super K> order) {
        return SetOperation.DIFFERENCE.byKey(Side.of(leftKeys, leftValues), Side.keysOnly(rightKeys), order);
    }

    /**
     * Writes the difference by keys to the front of two targets, as {@link DeviceStream#compactTo} writes a stream.
     *
     * @return the number of pairs
     * @since 0.2.0
     */
    public static <K, V> long difference(
            DeviceRange<K> leftKeys,
            DeviceRange<V> leftValues,
            DeviceRange<K> rightKeys,
            DeviceComparator<? super K> order,
            DeviceSpan<K> keyTarget,
            DeviceSpan<V> valueTarget) {
        return SetOperation.DIFFERENCE.byKeyInto(
                Side.of(leftKeys, leftValues), Side.keysOnly(rightKeys), order, keyTarget, valueTarget);
    }

    /** {@return the {@linkplain Multisets#symmetricDifference symmetric difference} of sorted keys, with their values} */
    public static <K, V> Pairs<K, V> symmetricDifference(
            DeviceRange<K> leftKeys,
            DeviceRange<V> leftValues,
            DeviceRange<K> rightKeys,
            DeviceRange<V> rightValues,
            DeviceComparator<? super K> order) {
        return SetOperation.SYMMETRIC_DIFFERENCE.byKey(
                Side.of(leftKeys, leftValues), Side.of(rightKeys, rightValues), order);
    }

    /**
     * Writes the symmetric difference by keys to the front of two targets, as {@link DeviceStream#compactTo} writes a stream.
     *
     * @return the number of pairs
     * @since 0.2.0
     */
    public static <K, V> long symmetricDifference(
            DeviceRange<K> leftKeys,
            DeviceRange<V> leftValues,
            DeviceRange<K> rightKeys,
            DeviceRange<V> rightValues,
            DeviceComparator<? super K> order,
            DeviceSpan<K> keyTarget,
            DeviceSpan<V> valueTarget) {
        return SetOperation.SYMMETRIC_DIFFERENCE.byKeyInto(
                Side.of(leftKeys, leftValues), Side.of(rightKeys, rightValues), order, keyTarget, valueTarget);
    }
}
