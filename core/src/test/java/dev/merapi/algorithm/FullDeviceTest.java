package dev.merapi.algorithm;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.merapi.algorithm.Sample.Nested;
import dev.merapi.internal.driver.DeviceInfo;
import dev.merapi.internal.runtime.RuntimeContext;
import dev.merapi.runtime.Context;
import dev.merapi.testing.OnEveryDevice;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.stream.IntStream;

/** Sizes that fill a whole GPU, where the kernels change to whole tiles and wait for tiles of other waves. */
class FullDeviceTest {
    private static int size(Context context) {
        assumeFalse(Cases.isSimulated(context), "the simulator is filled by the other tests");
        return RuntimeContext.of(context).info().has(DeviceInfo.Trait.GPU) ? 3_000_077 : 200_003;
    }

    @OnEveryDevice
    void intsOfEveryPatternAgreeWithTheJdkAlignedOrNot(Context context) {
        int size = size(context);
        int offset = 0;
        try (DeviceVector<Integer> first = DeviceVector.allocate(context, int.class, size + 1);
                DeviceVector<Integer> second = first.toVector()) {
            for (int[] values : Cases.keyPatterns(size)) {
                DeviceSpan<Integer> in = first.slice(offset, size + offset);
                DeviceSpan<Integer> out = second.slice(offset, size + offset);
                offset = 1 - offset;
                in.copyFrom(MemorySegment.ofArray(values));
                assertEquals(Arrays.stream(values).sum(), in.reduce(0, Integer::sum));
                long kept = in.filter(x -> x % 2 == 0).compactTo(out);
                assertArrayEquals(
                        Arrays.stream(values).filter(x -> x % 2 == 0).toArray(),
                        out.slice(0, kept).toIntArray());
                int[] sums = values.clone();
                Arrays.parallelPrefix(sums, Integer::sum);
                in.inclusiveScan(Integer::sum, out);
                assertArrayEquals(sums, out.toIntArray());
                Arrays.sort(values);
                in.copyTo(out);
                out.sort(Integer::compare);
                assertArrayEquals(values, out.toIntArray());
                in.sort();
                assertArrayEquals(values, in.toIntArray());
            }
        }
    }

    @OnEveryDevice
    void sortByKeyIsStableAndItsRunsReduceInOrder(Context context) {
        int size = size(context);
        int[] keys = Cases.random(size, 70_000);
        long[] packed = IntStream.range(0, size)
                .mapToLong(i -> (long) keys[i] << 32 | i)
                .sorted()
                .toArray();
        try (DeviceVector<Integer> keyVector = DeviceVector.of(context, keys);
                DeviceVector<Integer> indices = DeviceVector.of(context, Cases.ints(size, i -> i));
                DeviceVector<Long> longs =
                        keyVector.zip(indices, (key, i) -> (long) key << 32 | i).toVector()) {
            longs.sort();
            assertArrayEquals(packed, longs.toLongArray());
            Keyed.sort(keyVector, indices);
            assertArrayEquals(
                    packed,
                    keyVector.zip(indices, (key, i) -> (long) key << 32 | i).toLongArray());
            try (Keyed.Pairs<Integer, Integer> lasts = Keyed.reduceRuns(keyVector, indices, (_, later) -> later)) {
                int[] expected = IntStream.range(0, size)
                        .filter(i -> i == size - 1 || packed[i] >> 32 != packed[i + 1] >> 32)
                        .map(i -> (int) packed[i])
                        .toArray();
                assertArrayEquals(expected, lasts.values().toIntArray());
            }
        }
    }

    @OnEveryDevice
    void paddedRecordsSortStablyByAFloatKey(Context context) {
        int size = size(context);
        int[] keys = Cases.random(size, 1 << 15);
        int[] expected = IntStream.range(0, size)
                .mapToLong(i -> (long) -keys[i] << 32 | i)
                .sorted()
                .mapToInt(both -> (int) both)
                .toArray();
        try (DeviceVector<Integer> keyVector = DeviceVector.of(context, keys);
                DeviceVector<Nested> records = keyVector
                        .zip(
                                DeviceRange.counting(context, size),
                                (key, i) -> new Nested(new Nested.Half('x', true), i.intValue(), key.shortValue()))
                        .toVector()) {
            records.sortBy(record -> 100.5f - record.last());
            assertArrayEquals(expected, records.map(Nested::count).toIntArray());
        }
    }
}
