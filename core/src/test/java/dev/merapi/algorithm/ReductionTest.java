package dev.merapi.algorithm;

import static dev.merapi.algorithm.Cases.assertGives;
import static dev.merapi.algorithm.Cases.assertHolds;
import static dev.merapi.testing.Refusals.assertRefused;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.merapi.error.ErrorCode;
import dev.merapi.kernel.DevicePredicate;
import dev.merapi.runtime.Context;
import dev.merapi.testing.OnEveryDevice;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** What gives the host one answer. */
class ReductionTest {
    @OnEveryDevice
    void aFilteredReduceSeesOnlyWhatPassesAndInOrder(Context context) {
        int size = Cases.large(context);
        List<Sample.Padded> values = Sample.PADDED.values(size);
        try (DeviceVector<Sample.Padded> vector = Sample.PADDED.upload(context, values)) {
            for (int limit : new int[] {Short.MIN_VALUE, Short.MIN_VALUE + 100, 0, Integer.MAX_VALUE}) {
                DeviceStream<Sample.Padded> passing = vector.filter(p -> p.tag() < limit);
                List<Sample.Padded> expected =
                        values.stream().filter(p -> p.tag() < limit).toList();
                assertEquals(expected.stream().reduce(Sample.Padded::then), passing.reduce(Sample.Padded::then));
                assertEquals(expected.size(), passing.count());
                assertEquals(expected.stream().findFirst(), passing.findFirst());
            }
        }
    }

    record Interval(long from, long to) {
        Interval join(Interval next) {
            if (to != next.from) throw new IllegalArgumentException("not neighbours");
            return new Interval(from, next.to);
        }
    }

    @OnEveryDevice
    void operatorsGetOnlyRealNeighbours(Context context) {
        for (int size : List.of(1, 33, Cases.large(context))) {
            DeviceRange<Interval> units = DeviceRange.tabulate(context, size, i -> new Interval(i + 1, i + 2));
            Interval initial = new Interval(0, 1);
            assertEquals(new Interval(0, size + 1), units.reduce(initial, Interval::join));
            assertGives(
                    IntStream.range(0, size)
                            .mapToObj(i -> new Interval(0, i + 1))
                            .toList(),
                    units.exclusiveScan(initial, Interval::join),
                    "scan");
            try (Keyed.Pairs<Long, Interval> runs =
                    Keyed.reduceRuns(DeviceRange.tabulate(context, size, i -> i / 300), units, Interval::join)) {
                assertHolds(
                        IntStream.range(0, Math.ceilDiv(size, 300))
                                .mapToObj(r -> new Interval(300L * r + 1, Math.min(size, 300L * r + 300) + 1))
                                .toList(),
                        runs.values(),
                        "runs");
            }
        }
    }

    @OnEveryDevice
    void aFloatSumHasTheSameBitsEachTime(Context context) {
        try (DeviceVector<Float> values = DeviceRange.tabulate(
                        context, 3L * Cases.large(context), i -> (i % 2 == 0 ? 1e3f : -1e-3f) / (i % 1009 + 1))
                .toVector()) {
            float first = values.reduce(0f, Float::sum);
            for (int run = 0; run < 5; run++) assertEquals(first, values.reduce(0f, Float::sum));
            assertEquals(values.toList().stream().mapToDouble(x -> x).sum(), first, first * 1e-3);
        }
    }

    @OnEveryDevice
    void minAndMaxGiveTheFirstIndex(Context context) {
        for (int size : Cases.fewSizes(context)) {
            List<Integer> values = Cases.boxed(Cases.random(size, 60));
            Optional<Indexed<Integer>> min =
                    values.stream().min(Integer::compare).map(x -> new Indexed<>(values.indexOf(x), x));
            Optional<Indexed<Integer>> max =
                    values.stream().max(Integer::compare).map(x -> new Indexed<>(values.indexOf(x), x));
            try (DeviceVector<Integer> vector = DeviceVector.of(context, int.class, values)) {
                assertEquals(min, vector.min(Integer::compare));
                assertEquals(max, vector.max(Integer::compare));
                assertEquals(
                        min.map(least -> new Extremes<>(least, max.orElseThrow())), vector.minMax(Integer::compare));
            }
        }
    }

    @OnEveryDevice
    void anInnerProductIsAZipAndAReduce(Context context) {
        int size = Cases.large(context);
        int[] a = Cases.random(size, 1000);
        int[] b = Cases.random(size, 999);
        try (DeviceVector<Integer> x = DeviceVector.of(context, a);
                DeviceVector<Integer> y = DeviceVector.of(context, b)) {
            assertEquals(
                    5
                            + IntStream.range(0, size)
                                    .mapToLong(i -> (long) a[i] * b[i])
                                    .sum(),
                    x.zip(y, (p, q) -> (long) p * q).reduce(5L, Long::sum));
        }
    }

    @OnEveryDevice
    void searchesFindTheFirstMatch(Context context) {
        int size = Cases.isSimulated(context) ? 17_000 : 200_000;
        try (DeviceVector<Integer> vector = DeviceVector.of(context, Cases.ints(size, i -> i))) {
            for (int limit : new int[] {0, 16_383, 16_384, size - 1, size}) {
                assertEquals(limit < size ? limit : -1, vector.indexOf(x -> x >= limit));
            }
            DeviceRange<Integer> some = vector.slice(0, 300);
            for (int limit : new int[] {0, 299, 300}) {
                DevicePredicate<Integer> reached = x -> x >= limit;
                assertEquals(limit < 300, some.anyMatch(reached));
                assertEquals(limit == 300, some.noneMatch(reached));
                assertEquals(limit == 0, some.allMatch(reached));
                DeviceRange<Integer> capped = some.map(x -> x >= limit ? -1 : x);
                assertEquals(limit < 300 ? limit : -1, some.mismatch(capped));
                assertEquals(limit == 300, some.contentEquals(capped));
            }
            assertEquals(-1, some.mismatch(DeviceRange.counting(context, 300), (x, i) -> x == i.intValue()));
            assertFalse(some.contentEquals(vector));
            assertRefused(ErrorCode.INVALID_SIZE, () -> some.mismatch(vector));
            assertTrue(vector.slice(0, 0).allMatch(x -> x < 0));
        }
    }

    @OnEveryDevice
    void searchesStopEarly(Context context) {
        DeviceRange<Long> endless = DeviceRange.counting(context, Long.MAX_VALUE);
        assertEquals(100, endless.indexOf(i -> i >= 100));
        assertEquals(7, endless.mismatch(endless.map(i -> i % 7)));
    }

    @OnEveryDevice
    void equalityIsThatOfEquals(Context context) {
        try (DeviceVector<Float> floats = DeviceVector.of(context, new float[] {Float.NaN, Float.NaN, 0f, -0f, -0f})) {
            assertHolds(List.of(Float.NaN, 0f, -0f), floats.unique(), "unique");
            assertTrue(floats.contentEquals(floats));
        }
    }
}
