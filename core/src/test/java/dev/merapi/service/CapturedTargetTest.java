package dev.merapi.service;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.merapi.algorithm.DeviceRange;
import dev.merapi.algorithm.DeviceSpan;
import dev.merapi.algorithm.DeviceVector;
import dev.merapi.algorithm.Histograms;
import dev.merapi.internal.runtime.RuntimeContext;
import dev.merapi.internal.runtime.device.Counters;
import dev.merapi.runtime.Context;
import dev.merapi.testing.OnEveryDevice;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/** A lambda that captures its operation's target sees it as it was before the call. */
class CapturedTargetTest {
    private static int size(Context context) {
        return context.device().id().startsWith("sim") ? 700 : 150_000;
    }

    private static int[] numbers(int size) {
        return new SplittableRandom(size).ints(size, 1, 1000).toArray();
    }

    private static long scratchOf(Context context, Runnable call) {
        Counters before = RuntimeContext.of(context).counters();
        call.run();
        return RuntimeContext.of(context).counters().since(before).scratchBytes();
    }

    @OnEveryDevice
    void mapsScansAndScattersReadTheOldElements(Context context) {
        int size = size(context);
        int[] old = numbers(size);
        try (DeviceVector<Integer> v = DeviceVector.of(context, old)) {
            v.map(x -> 1000 * x / v.get(0)).copyTo(v);
            assertArrayEquals(IntStream.of(old).map(x -> 1000 * x / old[0]).toArray(), v.toIntArray());

            v.copyFrom(MemorySegment.ofArray(old));
            DeviceRange<Integer> mirror = DeviceRange.tabulate(context, size, i -> v.get(size - 1 - i));
            mirror.inclusiveScan(Integer::sum, v);
            int[] sums = IntStream.range(0, size).map(i -> old[size - 1 - i]).toArray();
            Arrays.parallelPrefix(sums, Integer::sum);
            assertArrayEquals(sums, v.toIntArray());

            v.copyFrom(MemorySegment.ofArray(old));
            mirror.scatter(DeviceRange.counting(context, size), v);
            assertArrayEquals(
                    IntStream.range(0, size).map(i -> old[size - 1 - i]).toArray(), v.toIntArray());
        }
    }

    @OnEveryDevice
    void aRemovalAndAnArgumentSortReadTheOldElements(Context context) {
        int size = size(context);
        int[] old = numbers(size);
        try (DeviceVector<Integer> v = DeviceVector.of(context, old)) {
            v.removeIf(x -> x < v.get(x % 500));
            assertArrayEquals(IntStream.of(old).filter(x -> x >= old[x % 500]).toArray(), v.toIntArray());
        }
        int[] places = new SplittableRandom(1).ints(size, 0, size).toArray();
        try (DeviceVector<Integer> v = DeviceVector.of(context, places)) {
            v.sortBy(x -> v.get(x));
            assertEquals(
                    IntStream.of(places)
                            .boxed()
                            .sorted(Comparator.comparingInt(x -> places[x]))
                            .toList(),
                    v.toList());
        }
    }

    @OnEveryDevice
    void aHistogramReadsItsOldCountsThoughItClearsThemFirst(Context context) {
        try (DeviceVector<Long> counts = DeviceVector.of(context, new long[] {2, 2, 0, 9, 9, 9, 9, 9, 9, 9})) {
            Histograms.even(DeviceRange.tabulate(context, 3, i -> counts.get(i)), 0, 3, counts.slice(0, 3));
            assertEquals(List.of(1L, 0L, 2L, 9L), counts.slice(0, 4).toList());
        }
    }

    @OnEveryDevice
    void nothingIsCopiedUnlessTheTwoOverlapAndThenTheSmaller(Context context) {
        int size = size(context);
        int[] old = numbers(size);
        try (DeviceVector<Integer> v = DeviceVector.of(context, old)) {
            for (int shift : new int[] {10, 1}) {
                DeviceSpan<Integer> source = v.slice(shift, size);
                v.copyFrom(MemorySegment.ofArray(old));
                long copied = scratchOf(
                        context,
                        () -> DeviceRange.tabulate(context, 9, i -> source.get(8 - i))
                                .copyTo(v.slice(1, 10)));
                assertThat(copied).isBetween(shift == 1 ? 36L : 0L, shift == 1 ? 36L + 255 : 0L);
                int[] expected = old.clone();
                for (int i = 0; i < 9; i++) expected[1 + i] = old[shift + 8 - i];
                assertArrayEquals(expected, v.toIntArray());
            }
        }
    }

    @OnEveryDevice
    void whatAnActionWritesThroughACaptureStays(Context context) {
        try (DeviceVector<Integer> v = DeviceVector.of(context, new int[] {0, 1, 2, 3})) {
            assertEquals(0, scratchOf(context, () -> v.forEach(x -> v.set(x, v.get(x) + 10))));
            assertEquals(List.of(10, 11, 12, 13), v.toList());
        }
    }
}
