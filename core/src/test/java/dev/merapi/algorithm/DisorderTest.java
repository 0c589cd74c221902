package dev.merapi.algorithm;

import static dev.merapi.testing.Whim.assertPermutation;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.merapi.runtime.Context;
import dev.merapi.testing.OnEveryDevice;
import dev.merapi.testing.Whim;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** No element is lost or doubled by a comparator that is no order, or by one that throws. */
class DisorderTest {
    private static DeviceVector<Integer> numbers(Context context, int size) {
        return DeviceVector.of(context, Cases.ints(size, i -> i));
    }

    /** One tile or run, and then sizes whose numbers of merge passes are odd and even. */
    private static List<Integer> sizes(Context context) {
        return Cases.isSimulated(context) ? List.of(300, 1_200, 2_500) : List.of(13, 20_001, 40_001);
    }

    /** Segments of up to 48 elements, which are short on every device. */
    private static int[] offsets(int size) {
        return IntStream.rangeClosed(0, size)
                .filter(i -> i % 71 == 0 || i % 71 == 48 || i % 71 == 50 || i == size)
                .toArray();
    }

    private static void assertEachKeepsItsOwn(int[] offsets, int[] elements) {
        for (int i = 1; i < offsets.length; i++) Arrays.sort(elements, offsets[i - 1], offsets[i]);
        assertArrayEquals(Cases.ints(elements.length, i -> i), elements);
    }

    private static void assertDistinctAndBelow(int size, DeviceVector<Integer> result) {
        try (result) {
            int[] elements = result.toIntArray();
            assertEquals(
                    elements.length,
                    Arrays.stream(elements)
                            .filter(x -> x >= 0 && x < size)
                            .distinct()
                            .count());
        }
    }

    @OnEveryDevice
    void aSortLeavesAPermutationAndPairsStayTogether(Context context) {
        int size = Cases.large(context);
        Whim.eachDisorder(context, whim -> {
            try (var alone = numbers(context, size);
                    var keys = numbers(context, size);
                    var values = numbers(context, size)) {
                alone.sort(whim);
                assertPermutation(alone.toIntArray());
                Keyed.sort(keys, values, whim);
                assertPermutation(keys.toIntArray());
                assertArrayEquals(keys.toIntArray(), values.toIntArray());
            }
        });
    }

    @OnEveryDevice
    void topKGivesDistinctElements(Context context) {
        int size = Cases.isSimulated(context) ? 4_300 : 20_001;
        try (var data = numbers(context, size)) {
            Whim.eachDisorder(context, whim -> {
                int k = Cases.isSimulated(context) ? 100 : 4_000;
                assertDistinctAndBelow(size, data.topK(k, whim));
            });
        }
    }

    @OnEveryDevice
    void eachSegmentKeepsItsElements(Context context) {
        int size = Cases.large(context);
        assertSegmentsLoseNothing(context, size, offsets(size), 3);
    }

    @OnEveryDevice
    void longSegmentsLoseNoElement(Context context) {
        int size = Cases.isSimulated(context) ? 1_300 : 20_001;
        assertSegmentsLoseNothing(context, size, new int[] {0, 1, 9, 9, 200, size - 100, size}, 1);
    }

    private static void assertSegmentsLoseNothing(Context context, int size, int[] offsets, int between) {
        try (var starts = DeviceVector.of(context, offsets)) {
            Whim.eachDisorder(context, whim -> {
                try (var data = numbers(context, size)) {
                    Segments.sort(data, starts, whim);
                    assertEachKeepsItsOwn(offsets, data.toIntArray());
                }
            });
            Whim.eachThrow(
                    context,
                    size,
                    between,
                    (data, whim) -> Segments.sort(data, starts, whim),
                    left -> assertEachKeepsItsOwn(offsets, left));
        }
    }

    @OnEveryDevice
    void aNanDisturbsNoOtherShortSegment(Context context) {
        int size = Cases.large(context);
        int[] offsets = offsets(size);
        float[] floats = new float[size];
        for (int i = 0; i < size; i++) floats[i] = i % 142 < 48 && i % 5 == 0 ? Float.NaN : i * 7919 % 1000;
        try (var data = DeviceVector.of(context, floats);
                var starts = DeviceVector.of(context, offsets)) {
            Segments.sort(data, starts, (a, b) -> a < b ? -1 : a > b ? 1 : 0);
            float[] result = data.toFloatArray();
            for (int i = 1; i < offsets.length; i++) {
                Arrays.sort(floats, offsets[i - 1], offsets[i]);
                if (Float.isNaN(floats[offsets[i] - 1])) Arrays.sort(result, offsets[i - 1], offsets[i]);
            }
            assertArrayEquals(floats, result);
        }
    }

    @OnEveryDevice
    void aMergeKeepsAllElementsAndASetOperationInventsNone(Context context) {
        int size = Cases.isSimulated(context) ? 5_000 : Cases.large(context);
        try (var data = numbers(context, size)) {
            DeviceRange<Integer> left = data.slice(0, size / 2);
            DeviceRange<Integer> right = data.slice(size / 2, size);
            Whim.eachDisorder(context, whim -> {
                try (var merged = Multisets.merge(left, right, whim)) {
                    assertThat(merged.size()).isEqualTo(size);
                    assertPermutation(merged.toIntArray());
                }
                assertDistinctAndBelow(size, Multisets.symmetricDifference(left, right, whim));
            });
        }
    }

    @OnEveryDevice
    void setOperationsOfManyUnsortedTilesGiveNoneTwice(Context context) {
        int size = Cases.isSimulated(context) ? 24_000 : 6_000_000;
        try (var data = DeviceRange.counting(context, size)
                .shuffled(1)
                .map(Long::intValue)
                .toVector()) {
            DeviceRange<Integer> left = data.slice(0, size / 2);
            DeviceRange<Integer> right = data.slice(size / 2, size);
            assertDistinctAndBelow(size, Multisets.union(left, right, Integer::compare));
            assertDistinctAndBelow(size, Multisets.difference(left, right, Integer::compare));
        }
    }

    @OnEveryDevice
    void aComparatorThatThrowsLeavesAPermutation(Context context) {
        for (int size : sizes(context)) Whim.eachThrow(context, size, 5, DeviceVector::sort, Whim::assertPermutation);
    }

    @OnEveryDevice
    void aKeyThatThrowsLeavesAPermutation(Context context) {
        Whim.eachThrow(
                context,
                Cases.isSimulated(context) ? 700 : 20_001,
                7,
                (data, whim) -> data.sortBy(x -> whim.key(x)),
                Whim::assertPermutation);
    }
}
