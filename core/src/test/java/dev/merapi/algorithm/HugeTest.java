package dev.merapi.algorithm;

import static dev.merapi.algorithm.Cases.assertHolds;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeFalse;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.merapi.error.ComputeException;
import dev.merapi.internal.driver.DeviceInfo;
import dev.merapi.internal.runtime.RuntimeContext;
import dev.merapi.internal.runtime.device.Counters;
import dev.merapi.kernel.DeviceComparator;
import dev.merapi.runtime.Context;
import dev.merapi.runtime.MemoryKind;
import dev.merapi.testing.OnEveryDevice;
import java.util.List;
import java.util.Map;

/** More elements than 32 bits can count. The results are checked on the device, against formulas. */
class HugeTest {
    private static final long SIZE = (1L << 32) + 3;

    /** The sizes are in bytes for each element: of all that a test holds, and of its largest allocation. */
    private static void assumeRoom(Context context, long all, long largest) {
        assumeTrue(RuntimeContext.of(context).info().has(DeviceInfo.Trait.GPU), () -> context.device() + " is no GPU");
        context.pool().trim(0);
        assumeTrue(context.freeBytes() > SIZE * all, () -> context.device() + " has too little free memory");
        assumeOneAllocation(context, SIZE * largest);
    }

    /** OpenCL's drivers may allow as little as a quarter of the memory. */
    private static void assumeOneAllocation(Context context, long bytes) {
        try {
            context.allocate(byte.class, bytes, MemoryKind.DEVICE).close();
        } catch (ComputeException refusal) {
            assumeFalse(refusal.getMessage().contains("in one allocation"), refusal::getMessage);
            throw refusal;
        }
    }

    @OnEveryDevice
    void reduceScanAndFilterCountPast32Bits(Context context) {
        assumeRoom(context, 9, 4);
        DeviceRange<Long> indices = DeviceRange.counting(context, SIZE);
        try (DeviceVector<Integer> data = DeviceRange.constant(context, 3, SIZE).toVector()) {
            assertEquals(3 * SIZE, data.map(x -> (long) x).reduce(0L, Long::sum));
            assertHolds(List.of(SIZE), Histograms.even(data, 3, 4, 1), "histogram");
            data.inclusiveScan(Integer::sum, data);
            assertEquals(-1, data.mismatch(indices.map(i -> (int) (3 * (i + 1)))));
            try (DeviceVector<Integer> kept = data.filter(x -> x != 0).toVector()) {
                // The one sum that wraps to 0 is at index 2^32 - 1.
                assertEquals(SIZE - 1, kept.size());
                assertEquals(-1, kept.mismatch(indices.slice(0, SIZE - 1).map(i ->
                        (int) (3 * (i < (1L << 32) - 1 ? i + 1 : i + 2)))));
            }
        } finally {
            context.pool().trim(0);
        }
    }

    @OnEveryDevice
    void reduceRunsHandlesAsManyRunsAndRunsAsLong(Context context) {
        assumeRoom(context, 4, 1);
        DeviceRange<Long> indices = DeviceRange.counting(context, SIZE);
        DeviceRange<Byte> cycle = indices.map(i -> (byte) (i % 251));
        try (Keyed.Pairs<Byte, Byte> singles = Keyed.reduceRuns(cycle, cycle, (a, b) -> (byte) (a + b));
                Keyed.Pairs<Boolean, Long> two = Keyed.runLengths(indices.map(i -> i > 0))) {
            assertTrue(singles.keys().contentEquals(cycle) && singles.values().contentEquals(cycle));
            assertHolds(List.of(1L, SIZE - 1), two.values(), "lengths");
        } finally {
            context.pool().trim(0);
        }
    }

    @OnEveryDevice
    void hashTablesTakeMoreRowsThanAnIntCounts(Context context) {
        assumeRoom(context, 6, 1);
        DeviceRange<Long> indices = DeviceRange.counting(context, SIZE);
        try (DeviceMap<Boolean, Long> counts = indices.groupBy(i -> i > 1, _ -> 1L, Long::sum)) {
            assertEquals(Map.of(false, 2L, true, SIZE - 2), counts.toMap());
            assertEquals(
                    List.of(0L, 1L << 31, 1L << 32),
                    indices.distinctBy(i -> i >> 31).toList());
        } finally {
            context.pool().trim(0);
        }
    }

    @OnEveryDevice
    void hashTablesTakeMoreKeysThanAnIntCounts(Context context) {
        assumeRoom(context, 6, 6);
        long many = (1L << 31) + 5;
        try (DeviceSet<Integer> set =
                DeviceRange.counting(context, SIZE).map(i -> (int) (i % many)).toSet()) {
            assertEquals(many, set.size());
            assertEquals(many * (many - 1) / 2, set.elements().sumExact(Integer::toUnsignedLong));
        } finally {
            context.pool().trim(0);
        }
    }

    @OnEveryDevice
    void sortsPlaceEveryElementWithLittleScratch(Context context) {
        assumeRoom(context, 9, 4);
        DeviceRange<Long> indices = DeviceRange.counting(context, SIZE);
        // An odd multiplier gives every int once, and the last three elements are the least int again.
        DeviceRange<Integer> scrambled = indices.map(i -> i < 1L << 32 ? i.intValue() * 0x9E3779B1 : Integer.MIN_VALUE);
        DeviceRange<Integer> sorted = indices.map(i -> (int) (Math.max(0, i - 3) + Integer.MIN_VALUE));
        try (DeviceVector<Integer> data = DeviceVector.allocate(context, int.class, SIZE)) {
            for (DeviceComparator<Integer> order :
                    List.<DeviceComparator<Integer>>of(DeviceComparator.naturalOrder(), Integer::compare)) {
                scrambled.copyTo(data);
                Counters before = RuntimeContext.of(context).counters();
                data.sort(order);
                assertTrue(RuntimeContext.of(context).counters().since(before).scratchBytes()
                        <= 1.2 * SIZE * Integer.BYTES);
                assertEquals(-1, data.mismatch(sorted));
            }
        } finally {
            context.pool().trim(0);
        }
    }

    @OnEveryDevice
    void aProcessorCountsPast32BitsToo(Context context) {
        assumeFalse(Cases.isSimulated(context), "too many threads for the simulator");
        assertHolds(
                List.of(1L, (1L << 32) + 1),
                DeviceRange.counting(context, SIZE).filter(i -> i.intValue() == 1),
                "both ends");
    }
}
