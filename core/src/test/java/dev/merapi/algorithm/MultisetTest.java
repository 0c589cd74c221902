package dev.merapi.algorithm;

import static dev.merapi.algorithm.Cases.assertGives;
import static dev.merapi.algorithm.Cases.assertHolds;
import static dev.merapi.testing.Refusals.assertRefused;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.merapi.error.ErrorCode;
import dev.merapi.kernel.DeviceComparator;
import dev.merapi.kernel.DeviceFunction;
import dev.merapi.runtime.Context;
import dev.merapi.testing.OnEveryDevice;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Merging and the multiset operations, against the sequential walk that C++'s library specifies. */
class MultisetTest {
    /** The tag tells which of some equal elements a result holds. */
    record Item(int key, int tag) {}

    private static final DeviceComparator<Item> BY_KEY = (a, b) -> Integer.compare(a.key(), b.key());

    private static List<Item> items(int size, int bound, int sign) {
        int[] keys = Arrays.stream(Cases.random(size, bound)).sorted().toArray();
        return IntStream.range(0, size)
                .mapToObj(i -> new Item(keys[i], sign * (i + 1)))
                .toList();
    }

    private static List<Item> walk(
            List<Item> left, List<Item> right, boolean onlyLeft, boolean both, boolean onlyRight) {
        return Cases.walk(left, right, BY_KEY::compare, onlyLeft, both, onlyRight);
    }

    private static List<Item> merged(List<Item> left, List<Item> right) {
        return Stream.concat(left.stream(), right.stream())
                .sorted(BY_KEY::compare)
                .toList();
    }

    @OnEveryDevice
    void resultsHoldTheRightOnesOfEqualElements(Context context) {
        int large = Cases.large(context) / 2;
        for (int[] shape :
                new int[][] {{0, 0, 1}, {0, 5, 3}, {5, 0, 3}, {300, 257, 1}, {large, 256, 40}, {large - 9, large, large}
                }) {
            List<Item> left = items(shape[0], shape[2], 1);
            List<Item> right = items(shape[1], shape[2], -1);
            try (DeviceVector<Item> a = DeviceVector.of(context, Item.class, left);
                    DeviceVector<Item> b = DeviceVector.of(context, Item.class, right)) {
                assertGives(merged(left, right), Multisets.merge(a, b, BY_KEY), "merge");
                assertGives(walk(left, right, true, true, true), Multisets.union(a, b, BY_KEY), "union");
                assertGives(
                        walk(left, right, false, true, false), Multisets.intersection(a, b, BY_KEY), "intersection");
                assertGives(walk(left, right, true, false, false), Multisets.difference(a, b, BY_KEY), "difference");
                assertGives(
                        walk(left, right, true, false, true),
                        Multisets.symmetricDifference(a, b, BY_KEY),
                        "symmetric difference");
            }
        }
    }

    @OnEveryDevice
    void valuesFollowTheirKeys(Context context) {
        List<Item> left = items(Cases.large(context) / 2, 500, 1);
        List<Item> right = items(Cases.large(context) / 3, 500, -1);
        DeviceComparator<Integer> order = Integer::compare;
        DeviceFunction<Item, Integer> key = Item::key;
        DeviceFunction<Item, Integer> tag = Item::tag;
        try (DeviceVector<Item> a = DeviceVector.of(context, Item.class, left);
                DeviceVector<Item> b = DeviceVector.of(context, Item.class, right)) {
            check(merged(left, right), Keyed.merge(a.map(key), a.map(tag), b.map(key), b.map(tag), order));
            check(
                    walk(left, right, true, true, true),
                    Keyed.union(a.map(key), a.map(tag), b.map(key), b.map(tag), order));
            check(walk(left, right, false, true, false), Keyed.intersection(a.map(key), a.map(tag), b.map(key), order));
            check(walk(left, right, true, false, false), Keyed.difference(a.map(key), a.map(tag), b.map(key), order));
            check(
                    walk(left, right, true, false, true),
                    Keyed.symmetricDifference(a.map(key), a.map(tag), b.map(key), b.map(tag), order));
        }
    }

    private static void check(List<Item> expected, Keyed.Pairs<Integer, Integer> pairs) {
        assertGives(expected.stream().map(Item::key).toList(), pairs.keys(), "keys");
        assertGives(expected.stream().map(Item::tag).toList(), pairs.values(), "values");
    }

    @OnEveryDevice
    void mergeWritesATargetOfExactlyBothSizes(Context context) {
        DeviceRange<Long> odd = DeviceRange.counting(context, 1, 2, 3);
        DeviceRange<Long> even = DeviceRange.counting(context, 0, 2, 2);
        try (DeviceVector<Long> out = DeviceVector.allocate(context, long.class, 5)) {
            Multisets.merge(odd, even, Long::compare, out);
            assertHolds(List.of(0L, 1L, 2L, 3L, 5L), out, "merge");
            assertRefused(ErrorCode.INVALID_SIZE, () -> Multisets.merge(odd, odd, Long::compare, out));
            assertRefused(ErrorCode.INVALID_VALUE, () -> Multisets.merge(odd, out.slice(0, 2), Long::compare, out));
        }
    }

    @OnEveryDevice
    void aTargetNeedsRoomOnlyForTheResult(Context context) {
        DeviceRange<Long> left = DeviceRange.counting(context, 0, 1, 3);
        DeviceRange<Long> right = DeviceRange.counting(context, 2, 1, 2);
        DeviceComparator<Long> order = Long::compare;
        try (DeviceVector<Long> out = DeviceVector.allocate(context, long.class, 4)) {
            assertRefused(ErrorCode.INVALID_SIZE, () -> Multisets.union(left, right, order, out.slice(0, 3)), "3", "4");
            assertEquals(0, out.last());
            assertHolds(List.of(0L, 1L, 2L, 3L), out.slice(0, Multisets.union(left, right, order, out)), "union");
            assertHolds(List.of(2L), out.slice(0, Multisets.intersection(left, right, order, out)), "intersection");
            assertHolds(List.of(0L, 1L), out.slice(0, Multisets.difference(left, right, order, out)), "difference");
            assertHolds(
                    List.of(0L, 1L, 3L),
                    out.slice(0, Multisets.symmetricDifference(left, right, order, out)),
                    "symmetric difference");
        }
    }

    @OnEveryDevice
    void unsortedInputGivesOnlyItsOwnElements(Context context) {
        List<Item> items = new ArrayList<>(items(1_000, 50, 1));
        Collections.shuffle(items, new SplittableRandom(1));
        try (DeviceVector<Item> a = DeviceVector.of(context, Item.class, items);
                DeviceVector<Item> union = Multisets.union(a.slice(0, 600), a.slice(600, 1_000), BY_KEY)) {
            assertTrue(new HashSet<>(items).containsAll(union.toList()));
        }
    }

    @OnEveryDevice
    void keyedOperationsWriteTwoTargets(Context context) {
        DeviceComparator<Integer> order = Integer::compare;
        try (var left = DeviceVector.of(context, new int[] {1, 2, 2, 4});
                var leftValues = DeviceVector.of(context, new int[] {10, 20, 21, 40});
                var right = DeviceVector.of(context, new int[] {2, 3});
                var rightValues = DeviceVector.of(context, new int[] {-20, -30});
                var keys = DeviceVector.allocate(context, int.class, 6);
                var values = DeviceVector.allocate(context, int.class, 6)) {
            BiConsumer<Long, List<Integer>> holds = (count, expected) -> {
                assertHolds(expected, values.slice(0, count), "values");
                assertHolds(
                        expected.stream().map(value -> Math.abs(value) / 10).toList(), keys.slice(0, count), "keys");
            };
            Keyed.merge(left, leftValues, right, rightValues, order, keys, values);
            holds.accept(6L, List.of(10, 20, 21, -20, -30, 40));
            holds.accept(
                    Keyed.union(left, leftValues, right, rightValues, order, keys, values),
                    List.of(10, 20, 21, -30, 40));
            holds.accept(Keyed.intersection(left, leftValues, right, order, keys, values), List.of(20));
            holds.accept(Keyed.difference(left, leftValues, right, order, keys, values), List.of(10, 21, 40));
            holds.accept(
                    Keyed.symmetricDifference(left, leftValues, right, rightValues, order, keys, values),
                    List.of(10, 21, -30, 40));
            assertEquals(0, Keyed.difference(left.slice(0, 0), leftValues.slice(0, 0), right, order, keys, values));

            values.fill(7);
            assertRefused(
                    ErrorCode.INVALID_SIZE,
                    () -> Keyed.union(left, leftValues, right, rightValues, order, keys, values.slice(0, 4)),
                    "4",
                    "5");
            assertEquals(7, values.get(4));
            assertRefused(
                    ErrorCode.INVALID_SIZE,
                    () -> Keyed.merge(left, leftValues, right, rightValues, order, keys.slice(0, 5), values),
                    "the keys' target has 5");
            assertRefused(
                    ErrorCode.INVALID_VALUE,
                    () -> Keyed.intersection(left, leftValues, right, order, keys, keys),
                    "the values' target overlaps the keys' target");
            assertRefused(
                    ErrorCode.INVALID_VALUE,
                    () -> Keyed.intersection(left, leftValues, right, order, keys, leftValues));
        }
    }

    @OnEveryDevice
    void runsOfEqualElementsThatCrossTilesAreMatchedByRank(Context context) {
        int large = Cases.large(context);
        for (int[] sizes : new int[][] {{large, large / 3}, {large / 3, large}, {large / 2, large / 2}}) {
            List<Item> left = items(sizes[0], 2, 1);
            List<Item> right = items(sizes[1], 2, -1);
            try (DeviceVector<Item> a = DeviceVector.of(context, Item.class, left);
                    DeviceVector<Item> b = DeviceVector.of(context, Item.class, right)) {
                assertGives(walk(left, right, true, true, true), Multisets.union(a, b, BY_KEY), "union");
            }
        }
    }
}
