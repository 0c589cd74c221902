package dev.merapi.algorithm;

import static dev.merapi.algorithm.Cases.assertGives;
import static dev.merapi.algorithm.Cases.assertHolds;
import static dev.merapi.testing.Refusals.assertRefused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.merapi.error.ErrorCode;
import dev.merapi.kernel.DeviceBinaryOperator;
import dev.merapi.kernel.DeviceComparator;
import dev.merapi.kernel.DeviceFunction;
import dev.merapi.kernel.DevicePredicate;
import dev.merapi.runtime.Context;
import dev.merapi.testing.OnEveryDevice;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Elements so large that a thread holds only one or a few, and a block has fewer threads. */
class LargeElementsTest {
    record Four(long a, long b, long c, long d) {
        static Four of(int i) {
            return new Four(i, -i, 3L * i, 7);
        }
    }

    /** It has padding, so it moves field by field. */
    record Wide(Four first, Four second, Four third, int key) {}

    /** It has none, so it moves in words. */
    record Dense(Four first, Four second, long third, long key) {}

    record Sixteen(Four a, Four b, Four c, Four d) {}

    record Half(Sixteen a, Sixteen b, Sixteen c, Four d, Four e, Four f, long g, long h, long i) {}

    /** With its index it is as large as an element can be. */
    record Largest(Half first, Half second, long key) {
        static Largest of(int i) {
            Four four = Four.of(i);
            Sixteen sixteen = new Sixteen(four, four, four, four);
            Half half = new Half(sixteen, sixteen, sixteen, four, four, four, i, 1, 2);
            return new Largest(half, half, keyOf(i));
        }
    }

    private static int keyOf(int i) {
        return i * 7919 % 101;
    }

    @OnEveryDevice
    void paddedOnesGoThroughEveryPrimitive(Context context) {
        everyPrimitive(
                context,
                Wide.class,
                elements(
                        Cases.isSimulated(context) ? 600 : 30_001,
                        i -> new Wide(Four.of(i), Four.of(-i), Four.of(1), keyOf(i))),
                Wide::key,
                (a, b) -> new Wide(a.first(), b.second(), b.third(), a.key() + b.key()));
    }

    @OnEveryDevice
    void denseOnesGoThroughEveryPrimitive(Context context) {
        assumeTrue(Cases.isTuned(context), "only tiles move words");
        everyPrimitive(
                context,
                Dense.class,
                elements(
                        Cases.isSimulated(context) ? 300 : 30_001,
                        i -> new Dense(Four.of(i), Four.of(-i), i, keyOf(i))),
                dense -> (int) dense.key(),
                (a, b) -> new Dense(a.first(), b.second(), b.third(), a.key() + b.key()));
    }

    @OnEveryDevice
    void theLargestGoThroughEveryPrimitive(Context context) {
        assumeTrue(context.device().isGpu() && Cases.isTuned(context), "only a GPU's tiles depend on so large a size");
        everyPrimitive(
                context,
                Largest.class,
                elements(3_001, Largest::of),
                largest -> (int) largest.key(),
                (a, b) -> new Largest(a.first(), b.second(), a.key() + b.key()));
    }

    private static <T> List<T> elements(int size, IntFunction<T> byIndex) {
        return IntStream.range(0, size).mapToObj(byIndex).toList();
    }

    private static <T> void everyPrimitive(
            Context context,
            Class<T> type,
            List<T> values,
            DeviceFunction<T, Integer> key,
            DeviceBinaryOperator<T> op) {
        DevicePredicate<T> low = element -> key.apply(element) < 50;
        DeviceComparator<T> order = (a, b) -> Integer.compare(key.apply(a), key.apply(b));
        List<T> sorted = values.stream().sorted(order::compare).toList();
        int half = values.size() / 2;
        try (DeviceVector<T> vector = DeviceVector.of(context, type, values);
                DeviceVector<T> other = vector.toVector()) {
            assertEquals(values.stream().reduce(op::apply), vector.reduce(op));
            assertGives(Cases.inclusiveScan(values, op::apply), vector.inclusiveScan(op), "scan");
            assertHolds(values.stream().filter(low::test).toList(), vector.filter(low), "filter");
            assertGives(
                    Cases.runs(elements(values.size(), i -> i / 7), values).stream()
                            .map(run -> run.stream().reduce(op::apply).orElseThrow())
                            .toList(),
                    Keyed.reduceRuns(DeviceRange.tabulate(context, values.size(), i -> i / 7), vector, op)
                            .values(),
                    "runs");

            other.slice(0, half).sort(order);
            other.slice(half, values.size()).sort(order);
            List<T> left = other.slice(0, half).toList();
            List<T> right = other.slice(half, values.size()).toList();
            assertGives(
                    sorted, Multisets.merge(other.slice(0, half), other.slice(half, values.size()), order), "merge");
            assertGives(
                    Cases.walk(left, right, order::compare, true, true, true),
                    Multisets.union(other.slice(0, half), other.slice(half, values.size()), order),
                    "union");
            vector.sortBy(key);
            assertHolds(sorted, vector, "sort");
        }
    }

    @OnEveryDevice
    void aKeyThatIsTooLargeWithItsValueIsRefusedByName(Context context) {
        try (DeviceVector<Largest> vector = DeviceVector.allocate(context, Largest.class, 2)) {
            assertRefused(
                    ErrorCode.UNSUPPORTED_TYPE,
                    () -> Keyed.merge(vector, vector, vector, vector, DeviceComparator.comparing(Largest::key)),
                    "Largest",
                    "a key with its value",
                    "the limit is 1024");
        }
    }

    record Full(Largest most, long place) {}

    @OnEveryDevice
    void theLargestJoinWithEqualKeys(Context context) {
        List<Full> right = elements(5, i -> new Full(Largest.of(i % 2), i));
        try (DeviceVector<Full> rows = DeviceVector.of(context, Full.class, right);
                DeviceVector<Long> keys = DeviceVector.of(context, new long[] {keyOf(1), -1, keyOf(0)})) {
            assertArrayEquals(
                    new long[] {1, 3, 0, 2, 4},
                    keys.join(rows, key -> key, row -> row.most().key(), (_, row) -> row.place())
                            .toLongArray());
        }
    }
}
