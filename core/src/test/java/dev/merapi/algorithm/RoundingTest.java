package dev.merapi.algorithm;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.merapi.runtime.Context;
import dev.merapi.testing.OnEveryDevice;
import java.util.List;

/** Sums of so many tenths that a plain loop would be off by a tenth or more. */
class RoundingTest {
    private static final long SIZE = 12_000_000;

    private static DeviceRange<Float> tenths(Context context, long size) {
        assumeFalse(Cases.isSimulated(context), "too large for the simulator");
        return DeviceRange.constant(context, 0.1f, size);
    }

    private static void assertClose(long tenths, float sum) {
        assertEquals(1, sum / (0.1 * tenths), 1e-3);
    }

    /** @param first how many tenths the first sum has */
    private static void assertAllClose(DeviceVector<Float> sums, long first) {
        try (sums) {
            assertEquals(
                    -1,
                    sums.mismatch(
                            DeviceRange.counting(sums.queue().context(), first, 1, sums.size()),
                            (sum, tenths) -> Math.abs(sum - 0.1f * tenths) <= 1e-4f * tenths));
        }
    }

    @OnEveryDevice
    void sumsStayClose(Context context) {
        long size = 100_000_000;
        assertClose(size, tenths(context, size).reduce(0f, Float::sum));
        assertClose(
                size / 2,
                DeviceRange.counting(context, size)
                        .filter(i -> i % 20_000 < 10_000)
                        .map(_ -> 0.1f)
                        .reduce(0f, Float::sum));
    }

    @OnEveryDevice
    void scansStayClose(Context context) {
        DeviceRange<Float> tenths = tenths(context, SIZE);
        assertAllClose(tenths.inclusiveScan(Float::sum), 1);
        assertAllClose(tenths.exclusiveScan(1f, Float::sum), 10);
        assertAllClose(Keyed.inclusiveScan(DeviceRange.constant(context, 7, SIZE), tenths, Float::sum), 1);
    }

    @OnEveryDevice
    void aHugeRunOrSegmentStaysClose(Context context) {
        long size = 4 * SIZE;
        DeviceRange<Float> tenths = tenths(context, size);
        try (var keys = DeviceVector.allocate(context, int.class, 1);
                var sums = DeviceVector.allocate(context, float.class, 1);
                var offsets = DeviceVector.of(context, long.class, List.of(3L, size))) {
            Keyed.reduceRuns(DeviceRange.constant(context, 7, size), tenths, Float::sum, Object::equals, keys, sums);
            assertClose(size, sums.get(0));
            Segments.reduce(tenths, offsets, 0f, Float::sum, sums);
            assertClose(size - 3, sums.get(0));
        }
    }
}
