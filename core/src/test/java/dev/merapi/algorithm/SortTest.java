package dev.merapi.algorithm;

import static dev.merapi.algorithm.Cases.assertGives;
import static dev.merapi.algorithm.Cases.assertHolds;
import static dev.merapi.testing.Refusals.assertRefused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.merapi.algorithm.Sample.Padded;
import dev.merapi.error.ErrorCode;
import dev.merapi.kernel.Atomics;
import dev.merapi.kernel.DeviceComparator;
import dev.merapi.runtime.Context;
import dev.merapi.testing.OnEveryDevice;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Sorts, and what is composed from them. */
class SortTest {
    private static List<Long> sortedIndices(int[] keys, Comparator<Integer> order) {
        return IntStream.range(0, keys.length)
                .boxed()
                .sorted(Comparator.comparing(i -> keys[i], order))
                .map(Long::valueOf)
                .toList();
    }

    @OnEveryDevice
    void aKeyThatChangesItsAnswerLosesNoElement(Context context) {
        int size = Cases.large(context);
        try (DeviceVector<Long> values = DeviceRange.counting(context, size).toVector();
                DeviceVector<Integer> calls = DeviceVector.allocate(context, int.class, 1)) {
            values.sortBy(_ -> Atomics.add(calls.pointer(), 0, 1) * 0x9E3779B9);
            assertArrayEquals(
                    LongStream.range(0, size).toArray(),
                    LongStream.of(values.toLongArray()).sorted().toArray());
        }
    }

    @OnEveryDevice
    void everyPatternOfKeysSortsStablyByRadixAndByMerging(Context context) {
        for (int[] keys : Cases.keyPatterns(Cases.isSimulated(context) ? 1_200 : 70_001)) {
            try (DeviceVector<Integer> vector = DeviceVector.of(context, keys)) {
                List<Long> expected = sortedIndices(keys, Comparator.naturalOrder());
                assertGives(expected, vector.argsort(DeviceComparator.naturalOrder()), "radix");
                assertGives(expected, vector.argsort(Integer::compare), "merge");
                vector.sort();
                assertArrayEquals(Arrays.stream(keys).sorted().toArray(), vector.toIntArray());
            }
        }
    }

    @OnEveryDevice
    void sortByKeyMovesTheValuesAndIsStableDescendingToo(Context context) {
        int size = Cases.large(context);
        int[] keys = Cases.random(size, 100);
        List<Padded> values = Sample.PADDED.values(size);
        List<Long> order = sortedIndices(keys, Comparator.reverseOrder());
        try (DeviceVector<Byte> keyVector = DeviceVector.of(
                        context,
                        byte.class,
                        Arrays.stream(keys).mapToObj(key -> (byte) key).toList());
                DeviceVector<Padded> valueVector = Sample.PADDED.upload(context, values)) {
            Keyed.sort(keyVector, valueVector, DeviceComparator.reverseOrder());
            assertHolds(order.stream().map(i -> (byte) keys[i.intValue()]).toList(), keyVector, "keys");
            assertHolds(order.stream().map(i -> values.get(i.intValue())).toList(), valueVector, "values");
            assertRefused(ErrorCode.INVALID_SIZE, () -> Keyed.sort(keyVector, valueVector.slice(0, 1)));
            assertRefused(ErrorCode.INVALID_VALUE, () -> Keyed.sort(keyVector, keyVector));
        }
    }

    enum Sign {
        NEGATIVE,
        POSITIVE
    }

    @OnEveryDevice
    void recordsSortStablyByAnyKey(Context context) {
        List<Padded> values = Sample.PADDED.values(Cases.isSimulated(context) ? 700 : 70_001);
        try (DeviceVector<Padded> vector = Sample.PADDED.upload(context, values)) {
            List<Padded> expected = new ArrayList<>(values);
            vector.sortBy(Padded::tag);
            expected.sort(Comparator.comparingInt(Padded::tag));
            assertHolds(expected, vector, "by a short");
            vector.sort(DeviceComparator.comparing(Padded::scale).reversed());
            expected.sort(Comparator.comparingInt(Padded::scale).reversed());
            assertHolds(expected, vector, "by a byte, descending");
            vector.sortBy(p -> p.tag() < 0 ? Sign.NEGATIVE : Sign.POSITIVE);
            expected.sort(Comparator.comparing(p -> p.tag() >= 0));
            assertHolds(expected, vector, "by an enum");
            vector.sort(DeviceComparator.comparing(Padded::shift).thenComparing(Padded::scale));
            expected.sort(Comparator.comparingLong(Padded::shift).thenComparingInt(Padded::scale));
            assertHolds(expected, vector, "by two keys");
        }
    }

    @OnEveryDevice
    void negativeZeroComesFirstAndNansLastInTheirOwnOrder(Context context) {
        int[] bits = {0xFFC00001, 0, 0x7FC00002, 0x80000000, 0xFFC00003, 0x7F800000, 0xFF800000};
        try (DeviceVector<Float> vector = DeviceVector.allocate(context, float.class, bits.length)) {
            vector.copyFrom(MemorySegment.ofArray(bits));
            vector.sort();
            vector.copyTo(MemorySegment.ofArray(bits));
            assertArrayEquals(
                    new int[] {0xFF800000, 0x80000000, 0, 0x7F800000, 0xFFC00001, 0x7FC00002, 0xFFC00003}, bits);
        }
    }

    @OnEveryDevice
    void aComparatorThatIsNoOrderStaysWithinItsSpan(Context context) {
        int size = Cases.large(context);
        try (DeviceVector<Integer> vector = DeviceVector.of(context, Cases.ints(size + 8, i -> i))) {
            vector.slice(4, size + 4).sort((a, b) -> (a * 0x9E3779B9 ^ b * 0x85EBCA6B) >> 7);
            int[] result = vector.toIntArray();
            for (int i = 0; i < result.length; i++) {
                if (i < 4 || i >= size + 4) assertEquals(i, result[i]);
                else assertTrue(result[i] >= 4 && result[i] < size + 4, "index " + i);
            }
        }
    }

    record Plain(int value) {}

    @OnEveryDevice
    void aRecordWithNoNaturalOrderIsRefused(Context context) {
        try (DeviceVector<Plain> vector = DeviceVector.allocate(context, Plain.class, 0)) {
            assertRefused(ErrorCode.UNSUPPORTED_TYPE, vector::sort, "Plain", "Comparable");
        }
    }

    @OnEveryDevice
    void topKIsThePrefixOfAStableSort(Context context) {
        int size = Cases.isSimulated(context) ? 4_500 : 140_003;
        List<int[]> patterns = Cases.keyPatterns(size);
        for (int[] keys : Cases.isSimulated(context) ? patterns.subList(3, 5) : patterns) {
            List<Indexed<Integer>> sorted = sortedIndices(keys, Comparator.naturalOrder()).stream()
                    .map(i -> new Indexed<>(i, keys[i.intValue()]))
                    .toList();
            try (DeviceVector<Integer> vector = DeviceVector.of(context, keys)) {
                DeviceRange<Indexed<Integer>> tagged =
                        DeviceRange.counting(context, size).zip(vector, Indexed::new);
                for (int k : Cases.isSimulated(context) ? new int[] {0, 10} : new int[] {0, 1, 10, 5_000, size + 1}) {
                    assertGives(
                            sorted.subList(0, Math.min(k, size)),
                            tagged.topK(k, (a, b) -> Integer.compare(a.value(), b.value())),
                            "k " + k);
                }
            }
        }
        assertGives(
                List.of(9L, 8L),
                DeviceRange.counting(context, 10).topK(2, DeviceComparator.reverseOrder()),
                "the greatest");
        assertRefused(
                ErrorCode.INVALID_SIZE, () -> DeviceRange.counting(context, 10).topK(-1, Long::compare));
    }

    @OnEveryDevice
    void sortedUntilFindsTheFirstDescent(Context context) {
        int size = Cases.isSimulated(context) ? 1_100 : 70_001;
        for (int descent : new int[] {1, Math.min(size - 2, 16_384), size - 1, size}) {
            DeviceRange<Long> range = DeviceRange.tabulate(context, size, i -> i < descent ? i / 2 : -1);
            assertEquals(descent, Searches.sortedUntil(range, Long::compare));
            assertEquals(descent == size, Searches.isSorted(range, Long::compare));
        }
        assertTrue(Searches.isSorted(DeviceRange.counting(context, 0), Long::compare));
    }

    @OnEveryDevice
    void boundsAgreeWithCounting(Context context) {
        DeviceComparator<Integer> order = Integer::compare;
        int[] queries = Cases.ints(104, i -> i - 2);
        for (int size : List.of(0, 1, 2, 60, 5_000)) {
            int[] sorted = Arrays.stream(Cases.random(size, 100)).sorted().toArray();
            List<Long> lower = Arrays.stream(queries)
                    .mapToObj(q -> Arrays.stream(sorted).filter(x -> x < q).count())
                    .toList();
            List<Long> upper = Arrays.stream(queries)
                    .mapToObj(q -> Arrays.stream(sorted).filter(x -> x <= q).count())
                    .toList();
            try (DeviceVector<Integer> vector = DeviceVector.of(context, sorted);
                    DeviceVector<Integer> values = DeviceVector.of(context, queries)) {
                assertHolds(lower, Searches.lowerBounds(vector, values, order), "lower");
                assertHolds(upper, Searches.upperBounds(vector, values, order), "upper");
                assertHolds(
                        Arrays.stream(queries)
                                .mapToObj(q -> Arrays.binarySearch(sorted, q) >= 0)
                                .toList(),
                        Searches.containsEach(vector, values, order),
                        "contains");
                assertEquals(lower.get(52), Searches.lowerBound(vector, 50, order));
                assertEquals(upper.get(52), Searches.upperBound(vector, 50, order));
                assertEquals(Arrays.binarySearch(sorted, 50) >= 0, Searches.contains(vector, 50, order));
            }
        }
        assertEquals(
                1L << 40, Searches.lowerBound(DeviceRange.counting(context, 0, 3, 1L << 50), 3L << 40, Long::compare));
    }
}
