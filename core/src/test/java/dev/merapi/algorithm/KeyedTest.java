package dev.merapi.algorithm;

import static dev.merapi.algorithm.Cases.assertGives;
import static dev.merapi.algorithm.Cases.assertHolds;
import static dev.merapi.testing.Refusals.assertRefused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.merapi.algorithm.Sample.Padded;
import dev.merapi.error.ErrorCode;
import dev.merapi.kernel.DeviceBiPredicate;
import dev.merapi.runtime.Context;
import dev.merapi.testing.OnEveryDevice;
import java.util.List;

/** The algorithms on runs of keys. */
class KeyedTest {
    private static final Padded INITIAL = Padded.of(0x1234_5678_9ABCL);

    @OnEveryDevice
    void runsOfEveryLengthAreReducedCountedAndScanned(Context context) {
        int size = Cases.large(context);
        List<Padded> values = Sample.PADDED.values(size);
        for (int[] pattern : Cases.runPatterns(size)) {
            List<Integer> keys = Cases.boxed(pattern);
            List<List<Padded>> runs = Cases.runs(keys, values);
            try (DeviceVector<Integer> keyVector = DeviceVector.of(context, pattern);
                    DeviceVector<Padded> valueVector = Sample.PADDED.upload(context, values);
                    Keyed.Pairs<Integer, Padded> totals = Keyed.reduceRuns(keyVector, valueVector, Sample.PADDED.op());
                    Keyed.Pairs<Integer, Long> lengths = Keyed.runLengths(keyVector)) {
                assertHolds(
                        runs.stream()
                                .map(run -> run.stream().reduce(Padded::then).orElseThrow())
                                .toList(),
                        totals.values(),
                        "totals");
                assertHolds(Cases.runs(keys, keys).stream().map(List::getFirst).toList(), lengths.keys(), "keys");
                assertHolds(runs.stream().map(run -> (long) run.size()).toList(), lengths.values(), "lengths");
                assertGives(
                        runs.stream()
                                .flatMap(run -> Cases.inclusiveScan(run, Padded::then).stream())
                                .toList(),
                        Keyed.inclusiveScan(keyVector, valueVector, Sample.PADDED.op()),
                        "inclusive");
                assertGives(
                        runs.stream()
                                .flatMap(run -> Cases.exclusiveScan(run, INITIAL, Padded::then).stream())
                                .toList(),
                        Keyed.exclusiveScan(keyVector, valueVector, INITIAL, Sample.PADDED.op()),
                        "exclusive");
            }
        }
    }

    @OnEveryDevice
    void aCustomEqualityGetsEachKeyAndThenItsSuccessor(Context context) {
        DeviceBiPredicate<Integer, Integer> rises = (key, next) -> next == key + 1;
        try (DeviceVector<Integer> keys = DeviceVector.of(context, new int[] {1, 2, 3, 2, 1, 2, 9});
                DeviceVector<Integer> values = DeviceVector.of(context, new int[] {1, 2, 4, 8, 16, 32, 64});
                Keyed.Pairs<Integer, Integer> sums = Keyed.reduceRuns(keys, values, Integer::sum, rises);
                Keyed.Pairs<Integer, Integer> firsts = Keyed.unique(keys, values, rises)) {
            assertHolds(List.of(1, 2, 1, 9), sums.keys(), "keys");
            assertHolds(List.of(7, 8, 48, 64), sums.values(), "sums");
            assertHolds(List.of(1, 8, 16, 64), firsts.values(), "firsts");
        }
    }

    @OnEveryDevice
    void aScanByKeyRunsInPlaceOnItsValuesAndRefusesItsKeys(Context context) {
        int size = Cases.large(context);
        int[] pattern = Cases.ints(size, i -> i / 700);
        DeviceBiPredicate<Integer, Integer> same = Integer::equals;
        try (DeviceVector<Integer> keys = DeviceVector.of(context, pattern);
                DeviceVector<Integer> values =
                        DeviceRange.constant(context, 1, size).toVector()) {
            Keyed.inclusiveScan(keys, values, Integer::sum, same, values);
            assertArrayEquals(Cases.ints(size, i -> i % 700 + 1), values.toIntArray());
            Keyed.exclusiveScan(keys, values, 5, Integer::sum, same, values);
            assertArrayEquals(Cases.ints(size, i -> 5 + i % 700 * (i % 700 + 1) / 2), values.toIntArray());
            assertRefused(
                    ErrorCode.INVALID_VALUE,
                    () -> Keyed.inclusiveScan(keys, values, Integer::sum, same, keys),
                    "overlaps");
            assertRefused(
                    ErrorCode.INVALID_VALUE,
                    () -> Keyed.exclusiveScan(keys, values, 0, Integer::sum, same, keys),
                    "overlaps");
        }
    }

    @OnEveryDevice
    void targetsNeedRoomOnlyForTheRuns(Context context) {
        DeviceRange<Long> values = DeviceRange.counting(context, 1200);
        DeviceRange<Long> keys = values.map(i -> i / 400);
        try (DeviceVector<Long> out = DeviceVector.allocate(context, long.class, 8)) {
            assertEquals(3, Keyed.reduceRuns(keys, values, Math::max, out.slice(0, 4), out.slice(4, 8)));
            assertHolds(List.of(0L, 1L, 2L, 0L, 399L, 799L, 1199L, 0L), out, "both targets");
            assertRefused(
                    ErrorCode.INVALID_SIZE,
                    () -> Keyed.reduceRuns(keys, values, Math::max, out.slice(0, 4), out.slice(4, 6)),
                    "2",
                    "3");
            assertRefused(
                    ErrorCode.INVALID_VALUE,
                    () -> Keyed.reduceRuns(keys, values, Math::max, out.slice(0, 5), out.slice(4, 8)));
            assertRefused(ErrorCode.INVALID_SIZE, () -> Keyed.reduceRuns(keys, out, Math::max));
            try (Keyed.Pairs<Long, Long> none = Keyed.unique(keys.slice(0, 0), values.slice(0, 0))) {
                assertEquals(0, none.keys().size() + none.values().size());
            }
        }
    }

    @OnEveryDevice
    void runLengthsGoToTwoTargets(Context context) {
        try (var input = DeviceVector.of(context, new int[] {5, 5, 5, 1, 5, 5});
                var keys = DeviceVector.allocate(context, int.class, 4);
                var lengths = DeviceVector.allocate(context, long.class, 3)) {
            assertEquals(3, Keyed.runLengths(input, keys, lengths));
            assertHolds(List.of(5, 1, 5, 0), keys, "keys");
            assertHolds(List.of(3L, 1L, 2L), lengths, "lengths");
            assertRefused(ErrorCode.INVALID_SIZE, () -> Keyed.runLengths(input, keys, lengths.slice(0, 2)));
        }
    }
}
