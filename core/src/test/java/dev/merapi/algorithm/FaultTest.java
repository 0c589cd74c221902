package dev.merapi.algorithm;

import static dev.merapi.testing.Refusals.assertRefused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.merapi.error.ErrorCode;
import dev.merapi.kernel.DeviceBinaryOperator;
import dev.merapi.kernel.DeviceFunction;
import dev.merapi.runtime.Context;
import dev.merapi.testing.OnEveryDevice;
import java.util.List;
import org.junit.jupiter.api.function.Executable;

/** A fault in a lambda is a Java exception, nothing hangs, and the context lives on. */
class FaultTest {
    private static void assertFaults(Context context, Class<? extends Throwable> expected, Executable operation) {
        assertThrows(expected, () -> {
            operation.execute();
            context.queue().finish();
        });
        try (DeviceVector<Long> sums = DeviceRange.counting(context, 1_500).inclusiveScan(Long::sum)) {
            assertEquals(1_499L * 750, sums.last());
        }
    }

    @OnEveryDevice
    void aFaultInAnOperatorSurfacesFromEveryPrimitive(Context context) {
        int size = Cases.large(context);
        int bad = size / 3;
        DeviceFunction<Integer, Integer> risky = x -> x + 0 / (x - bad);
        DeviceBinaryOperator<Integer> op = (a, b) -> Math.max(risky.apply(a), risky.apply(b));
        try (DeviceVector<Integer> in = DeviceVector.of(context, Cases.ints(size, i -> i));
                DeviceVector<Integer> out = in.toVector()) {
            List<Executable> operations = List.of(
                    () -> in.map(risky).copyTo(out),
                    () -> in.reduce(0, op),
                    () -> in.inclusiveScan(op, out),
                    () -> in.filter(x -> risky.apply(x) > 5).compactTo(out),
                    () -> Keyed.reduceRuns(in.map(x -> x / 100), in, op),
                    () -> Histograms.even(in.map(risky), 0, size, 10),
                    () -> in.toVector().sortBy(risky),
                    () -> in.toVector().sort((a, b) -> risky.apply(b) - risky.apply(a)));
            operations.forEach(operation -> assertFaults(context, ArithmeticException.class, operation));
        }
    }

    @OnEveryDevice
    void aLambdaThatReturnsNullIsNoFilter(Context context) {
        DeviceRange<Long> numbers = DeviceRange.counting(context, 200);
        assertFaults(
                context,
                NullPointerException.class,
                () -> numbers.map(i -> i == 77 ? null : i).reduce(0L, Long::sum));
        assertFaults(
                context,
                NullPointerException.class,
                () -> numbers.zip(numbers, (i, j) -> i == 77 ? null : j)
                        .filter(i -> i > 0)
                        .toList());
        assertFaults(
                context,
                NullPointerException.class,
                () -> numbers.reduce(0L, (a, b) -> a == 77 || b == 77 ? null : Long.valueOf(Math.max(a, b))));
    }

    @OnEveryDevice
    void anIndexFromDataIsChecked(Context context) {
        try (DeviceVector<Long> vector = DeviceVector.allocate(context, long.class, 10)) {
            for (long bad : new long[] {-1, 4, 1L << 32}) {
                DeviceRange<Long> index = DeviceRange.constant(context, bad, 1);
                assertFaults(
                        context,
                        IndexOutOfBoundsException.class,
                        () -> vector.slice(2, 6).gather(index).toList());
                assertFaults(context, IndexOutOfBoundsException.class, () -> index.scatter(index, vector.slice(2, 6)));
            }
            assertArrayEquals(new long[10], vector.toLongArray());
        }
    }

    @OnEveryDevice
    void codeThatCannotRunOnADeviceIsRefusedWithItsLine(Context context) {
        assertRefused(
                ErrorCode.UNSUPPORTED_CODE,
                () -> DeviceRange.counting(context, 3)
                        .map(i -> i + System.nanoTime())
                        .toList(),
                "FaultTest.java");
    }
}
