package dev.merapi.algorithm;

import static dev.merapi.algorithm.Cases.assertHolds;
import static dev.merapi.testing.Refusals.assertRefused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.merapi.error.ErrorCode;
import dev.merapi.internal.primitive.Permutation;
import dev.merapi.kernel.Atomics;
import dev.merapi.kernel.DevicePredicate;
import dev.merapi.runtime.Context;
import dev.merapi.testing.OnEveryDevice;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.function.IntUnaryOperator;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The lazy ranges, and the operations that move single elements. */
class RangeTest {
    record Both<A, B>(A first, B second) {}

    private static List<Integer> list(int size, IntUnaryOperator byIndex) {
        return Cases.boxed(Cases.ints(size, byIndex));
    }

    @OnEveryDevice
    void generatedRangesNeedNoMemory(Context context) {
        assertHolds(List.of(0L, 1L, 2L), DeviceRange.counting(context, 3), "counting");
        assertHolds(List.of(10L, 7L, 4L, 1L), DeviceRange.counting(context, 10, -3, 4), "with a step");
        assertHolds(
                List.of(new Both<>(1f, 'x'), new Both<>(1f, 'x')),
                DeviceRange.constant(context, new Both<>(1f, 'x'), 2),
                "constant");
        DeviceRange<Long> squares = DeviceRange.tabulate(context, 1L << 40, i -> i * i);
        assertEquals(1L << 40, squares.count());
        assertEquals(1L << 62, squares.get(1L << 31));
        assertEquals(0L, squares.first());
        assertEquals((1L << 50) - 1, DeviceRange.counting(context, 1L << 50).last());
    }

    @OnEveryDevice
    void mapAndZipTakeTheirTypesFromTheLambda(Context context) {
        int size = Cases.large(context);
        int[] a = Cases.random(size, 1000);
        try (DeviceVector<Integer> vector = DeviceVector.of(context, a)) {
            assertHolds(
                    IntStream.range(0, size)
                            .mapToObj(i -> new Both<>((byte) a[i], new Both<>(a[i] / 2.0, (long) i)))
                            .toList(),
                    vector.zip(
                            vector.map(x -> x / 2.0),
                            DeviceRange.counting(context, size),
                            (x, half, i) -> new Both<>(x.byteValue(), new Both<>(half, i))),
                    "zip of three");
            assertHolds(List.of(), vector.filter(_ -> false).map(x -> x + 1f), "nothing passes");
        }
    }

    @OnEveryDevice
    void viewsPickTheirElementsAndCompose(Context context) {
        for (int size : Cases.fewSizes(context)) {
            int[] a = Cases.random(size, 1 << 30);
            int[] picks = Cases.random(size, Math.max(1, size));
            try (DeviceVector<Integer> vector = DeviceVector.of(context, a);
                    DeviceVector<Integer> indices = DeviceVector.of(context, picks)) {
                assertHolds(list(size, i -> a[size - 1 - i]), vector.reversed(), "reversed");
                assertHolds(list(Math.ceilDiv(size, 3), i -> a[3 * i]), vector.strided(3), "strided");
                assertHolds(list(size, i -> a[picks[i]]), vector.gather(indices), "gather");
                DeviceRange<Integer> differences = vector.adjacentDifference((x, before) -> x - 2 * before);
                List<Integer> expected = list(size, i -> i == 0 ? a[0] : a[i] - 2 * a[i - 1]);
                assertHolds(expected, differences, "adjacent difference");
                if (size < 100) continue;
                assertHolds(expected.subList(5, 90), differences.slice(5, 90), "a slice of differences");
                assertHolds(
                        list(10, i -> -a[size - 1 - 7 * (i + 2)]),
                        vector.map(x -> -x).reversed().strided(7).slice(2, 12),
                        "a chain");
            }
        }
    }

    @OnEveryDevice
    void masksSelectWhatIsComputedAndWritten(Context context) {
        int size = Cases.large(context);
        int[] a = Cases.random(size, 4);
        try (DeviceVector<Integer> vector = DeviceVector.of(context, a);
                DeviceVector<Integer> out =
                        DeviceRange.constant(context, -1, size).toVector()) {
            DeviceRange<Integer> quotients = vector.map(x -> 12 / x);
            DeviceRange<Boolean> safe = vector.map(x -> x != 0);
            assertHolds(
                    Arrays.stream(a).filter(x -> x != 0).mapToObj(x -> 12 / x).toList(),
                    quotients.where(safe),
                    "where");
            quotients.copyTo(out, safe);
            assertHolds(list(size, i -> a[i] == 0 ? -1 : 12 / a[i]), out, "conditional transform");
            vector.replaceIf(x -> x < 2, 9);
            assertHolds(list(size, i -> a[i] < 2 ? 9 : a[i]), vector, "replace");
        }
    }

    @OnEveryDevice
    void scatterUndoesGather(Context context) {
        int size = Cases.large(context);
        int[] a = Cases.random(size, 1000);
        DeviceRange<Long> places = DeviceRange.counting(context, size).shuffled(5);
        try (DeviceVector<Integer> vector = DeviceVector.of(context, a);
                DeviceVector<Integer> out = DeviceVector.allocate(context, int.class, size)) {
            DeviceRange<Integer> gathered = vector.gather(places);
            gathered.scatter(places, out, gathered.map(x -> x % 2 == 1));
            assertHolds(list(size, i -> a[i] % 2 == 1 ? a[i] : 0), out, "conditional");
            gathered.scatter(places, out);
            assertArrayEquals(a, out.toIntArray());
        }
    }

    @OnEveryDevice
    void swapAndReverseWorkInPlace(Context context) {
        for (int size : Cases.fewSizes(context)) {
            try (DeviceVector<Integer> vector = DeviceVector.of(context, Cases.ints(2 * size + 1, i -> i))) {
                vector.slice(0, size).swap(vector.slice(size + 1, 2 * size + 1));
                List<Integer> swapped = list(2 * size + 1, i -> i < size ? i + size + 1 : i == size ? i : i - size - 1);
                assertHolds(swapped, vector, "swap");
                vector.reverse();
                assertHolds(swapped.reversed(), vector, "reverse");
            }
        }
    }

    @OnEveryDevice
    void shuffleIsAPermutationThatOnlyTheSeedAndSizeDecide(Context context) {
        for (int size : List.of(0, 1, 2, 256, 257, Cases.large(context))) {
            Permutation onHost = Permutation.of(size, 42);
            try (DeviceVector<Integer> vector = DeviceVector.of(context, Cases.ints(size, i -> i))) {
                vector.shuffle(42);
                assertHolds(list(size, i -> (int) onHost.apply(i)), vector, "size " + size);
                assertArrayEquals(
                        Cases.ints(size, i -> i),
                        Arrays.stream(vector.toIntArray()).sorted().toArray());
            }
        }
    }

    @Test
    void everyOrderOfFourElementsIsAboutEquallyLikely() {
        Map<List<Long>, Integer> counts = new HashMap<>();
        for (long seed = 0; seed < 24_000; seed++) {
            counts.merge(
                    LongStream.range(0, 4)
                            .map(Permutation.of(4, seed)::apply)
                            .boxed()
                            .toList(),
                    1,
                    Integer::sum);
        }
        double chiSquared = counts.values().stream()
                .mapToDouble(count -> (count - 1000.0) * (count - 1000.0) / 1000)
                .sum();
        assertEquals(24, counts.size());
        assertTrue(chiSquared < 49.7, "above the 99.9th percentile for 23 degrees of freedom: " + chiSquared);
    }

    @OnEveryDevice
    void forEachSeesEveryElementOnce(Context context) {
        for (int size : List.of(7, Cases.large(context))) {
            try (DeviceVector<Integer> hits = DeviceVector.allocate(context, int.class, size)) {
                DeviceRange.counting(context, size)
                        .filter(i -> i % 3 != 1)
                        .forEach(i -> Atomics.add(hits.pointer(), i, 1));
                assertHolds(list(size, i -> i % 3 != 1 ? 1 : 0), hits, "size " + size);
            }
        }
    }

    @OnEveryDevice
    void uniqueKeepsTheFirstOfEachRun(Context context) {
        for (int[] keys : Cases.runPatterns(Cases.large(context))) {
            List<Integer> boxed = Cases.boxed(keys);
            try (DeviceVector<Integer> vector = DeviceVector.of(context, keys)) {
                assertHolds(
                        Cases.runs(boxed, boxed).stream().map(List::getFirst).toList(), vector.unique(), "unique");
                assertEquals(
                        Cases.runs(boxed.stream().map(x -> x / 10).toList(), boxed)
                                .size(),
                        vector.unique((x, y) -> x / 10 == y / 10).count());
            }
        }
    }

    @OnEveryDevice
    void aPartitionIntoTargetsNeedsRoomAndMemoryOfItsOwn(Context context) {
        DeviceRange<Integer> numbers = DeviceRange.counting(context, 100).map(Long::intValue);
        DevicePredicate<Integer> small = x -> x < 30;
        try (DeviceVector<Integer> room = DeviceVector.allocate(context, int.class, 200)) {
            assertRefused(
                    ErrorCode.INVALID_SIZE,
                    () -> numbers.partitionTo(small, room.slice(0, 29), room.slice(100, 170)),
                    "that pass has 29 elements, and the result has 30");
            assertRefused(
                    ErrorCode.INVALID_SIZE,
                    () -> numbers.partitionTo(small, room.slice(0, 29), room.slice(100, 169)),
                    "that fail has 69 elements, and the result has 70");
            assertEquals(0, room.get(29));
            assertEquals(0, room.get(170));
            assertRefused(
                    ErrorCode.INVALID_VALUE,
                    () -> numbers.partitionTo(small, room, room),
                    "that fail overlaps the target of those that pass");
            assertRefused(
                    ErrorCode.INVALID_VALUE,
                    () -> room.slice(0, 100).partitionTo(small, room.slice(99, 150), room.slice(150, 200)),
                    "that pass overlaps");

            assertEquals(30, numbers.partitionTo(small, room.slice(70, 100), room.slice(0, 70)));
            assertArrayEquals(
                    IntStream.range(30, 130).map(x -> x % 100).toArray(),
                    room.slice(0, 100).toIntArray());
        }
    }

    @OnEveryDevice
    void partitionKeepsOrderOnBothSides(Context context) {
        DevicePredicate<Integer> small = x -> x < 30;
        for (int size : Cases.fewSizes(context)) {
            List<Integer> values = Cases.boxed(Cases.random(size, 100));
            List<Integer> front = values.stream().filter(small::test).toList();
            try (DeviceVector<Integer> vector = DeviceVector.of(context, int.class, values)) {
                assertEquals(size < 2, Searches.isPartitioned(vector, small));
                assertEquals(front.size(), vector.partition(small));
                assertHolds(
                        Stream.concat(front.stream(), values.stream().filter(x -> x >= 30))
                                .toList(),
                        vector,
                        "size " + size);
                assertTrue(Searches.isPartitioned(vector, small));
                assertEquals(front.size(), Searches.partitionPoint(vector, small));
            }
        }
    }

    @OnEveryDevice
    void aChainOfTooManyStagesIsRefusedAsItIsBuilt(Context context) {
        List<UnaryOperator<DeviceRange<Long>>> stages =
                List.of(r -> r.map(x -> x + 1), r -> r.zip(r, Long::sum), r -> r.adjacentDifference(Long::sum));
        for (UnaryOperator<DeviceRange<Long>> stage : stages) {
            assertRefused(
                    ErrorCode.UNSUPPORTED_CODE,
                    () -> Stream.iterate(DeviceRange.counting(context, 4), stage)
                            .limit(100_000)
                            .forEach(_ -> {}),
                    "stages",
                    "toVector");
        }
    }

    @OnEveryDevice
    void slicesOfAVectorNestToAnyDepth(Context context) {
        try (DeviceVector<Integer> vector = DeviceVector.of(context, Cases.ints(100_002, i -> i))) {
            DeviceSpan<Integer> rest = vector;
            for (int i = 0; i < 100_000; i++) rest = rest.on(context.queue()).slice(1, rest.size());
            assertArrayEquals(new int[] {100_000, 100_001}, rest.toIntArray());
        }
    }

    @OnEveryDevice
    void badSizesAndIndicesAreRefused(Context context) {
        DeviceRange<Long> five = DeviceRange.counting(context, 5);
        assertRefused(ErrorCode.INVALID_SIZE, () -> DeviceRange.counting(context, -1), "-1");
        assertRefused(ErrorCode.INVALID_SIZE, () -> five.zip(five.slice(0, 4), Long::sum), "5", "4");
        assertRefused(ErrorCode.INVALID_SIZE, () -> five.where(DeviceRange.constant(context, true, 6)));
        assertRefused(ErrorCode.INVALID_VALUE, () -> five.strided(0), "step");
        assertRefused(ErrorCode.UNSUPPORTED_TYPE, five::toIntArray, "long", "int");
        assertRefused(
                ErrorCode.INVALID_SIZE,
                () -> DeviceRange.counting(context, 1L << 40).toLongArray(),
                "array");
        assertRefused(
                ErrorCode.INVALID_SIZE,
                () -> DeviceRange.counting(context, 1L << 40).toList(),
                "list");
        assertThrows(IndexOutOfBoundsException.class, () -> five.slice(3, 6));
        assertThrows(IndexOutOfBoundsException.class, () -> five.slice(3, 2));
        assertThrows(IndexOutOfBoundsException.class, () -> five.get(5));
        assertThrows(NoSuchElementException.class, () -> five.slice(5, 5).first());
        assertThrows(NoSuchElementException.class, () -> five.slice(5, 5).last());
        assertThrows(NullPointerException.class, () -> five.map(null));
        assertThrows(NullPointerException.class, () -> five.slice(0, 0).reduce(0L, null));
        assertThrows(NullPointerException.class, () -> five.exclusiveScan(null, Long::sum));
        assertThrows(NullPointerException.class, () -> five.min(null));
    }
}
