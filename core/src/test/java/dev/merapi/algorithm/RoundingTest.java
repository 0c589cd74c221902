package dev.merapi.algorithm;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assumptions.assumeFalse;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.merapi.runtime.Context;
import dev.merapi.testing.OnEveryDevice;
import java.util.List;
import java.util.function.Supplier;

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

    @OnEveryDevice
    void aScanOfManyTilesIsAsCloseAsOneOfFew(Context context) {
        assumeTrue(context.device().isGpu() && Cases.isTuned(context), "only tiles on a GPU are so many and so quick");
        long size = 1L << 29;
        try (DeviceVector<Float> sums = tenths(context, size).inclusiveScan(Float::sum)) {
            assertEquals(1, sums.last() / ((double) 0.1f * size), 2e-6);
        }
    }

    @OnEveryDevice
    void scansAndRunsGiveTheSameBitsEachTime(Context context) {
        long size = Cases.isSimulated(context) ? 9_000 : context.device().isGpu() ? 20_000_003 : 300_001;
        DeviceRange<Long> keys = DeviceRange.tabulate(context, size, i -> 3 * i / size);
        try (DeviceVector<Float> values = DeviceRange.tabulate(
                        context, size, i -> ((i * 0x9E3779B97F4A7C15L) >> 30) / 7f)
                .toVector()) {
            assertRepeats(context, () -> values.inclusiveScan(Float::sum));
            assertRepeats(context, () -> values.exclusiveScan(0.3f, Float::sum));
            assertRepeats(context, () -> Keyed.inclusiveScan(keys, values, Float::sum));
            assertRepeats(
                    context, () -> Keyed.reduceRuns(keys, values, Float::sum).values());
        }
    }

    private static void assertRepeats(Context context, Supplier<DeviceVector<Float>> call) {
        try (DeviceVector<Float> first = call.get()) {
            for (int run = 0; run < (context.device().isGpu() ? 20 : 1); run++) {
                try (DeviceVector<Float> again = call.get()) {
                    assertEquals(-1, first.mismatch(again));
                }
            }
        }
    }

    /** Every run of them has a finite total. Sums of every other element would not, although the operator commutes. */
    @OnEveryDevice
    void neighboursThatCancelAreCombinedBeforeOthers(Context context) {
        long count = context.device().id().startsWith("sim") ? 1 << 13 : 1 << 22;
        assertThat(DeviceRange.tabulate(context, count, i -> i % 2 == 0 ? 1e38f : -1e38f)
                        .reduce(0f, Float::sum))
                .isZero();
        assertThat(DeviceRange.tabulate(context, count, i -> i % 2 == 0 ? 0x1p100 : 0x1p-100)
                        .reduce(1.0, (a, b) -> a * b))
                .isEqualTo(1.0);
    }
}
