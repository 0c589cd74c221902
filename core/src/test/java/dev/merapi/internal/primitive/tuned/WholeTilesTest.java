package dev.merapi.internal.primitive.tuned;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertIterableEquals;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.merapi.algorithm.DeviceRange;
import dev.merapi.algorithm.DeviceVector;
import dev.merapi.algorithm.Histograms;
import dev.merapi.algorithm.Keyed;
import dev.merapi.algorithm.Multisets;
import dev.merapi.algorithm.Segments;
import dev.merapi.internal.driver.DeviceInfo;
import dev.merapi.internal.primitive.tuned.tile.Geometry;
import dev.merapi.internal.primitive.tuned.tile.Tuning;
import dev.merapi.internal.runtime.RuntimeContext;
import dev.merapi.kernel.DeviceComparator;
import dev.merapi.runtime.Context;
import dev.merapi.testing.OnEveryDevice;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Each tuned kernel, at sizes that end around a whole tile's edge and within a ragged tile: on a GPU the sorts and the transform use
 * whole ones only for about a million elements. It is short enough to run under a race checker.
 */
class WholeTilesTest {
    private static Stream<int[]> inputs(Context gpu) {
        DeviceInfo device = RuntimeContext.of(gpu).info();
        Tuning tuning = new Tuning(device);
        Geometry radix = tuning.radix(Integer.BYTES, true);
        long tiles = Math.ceilDiv(tuning.leastForWholeTiles(radix), radix.tileSize()) + 1;
        long edge = TunedPrimitives.suits(device) ? tiles * radix.tileSize() : 2048;
        return IntStream.of(-1, 0, 1, radix.tileSize() + 777)
                .mapToObj(past -> new SplittableRandom(5).ints(edge + past).toArray());
    }

    @OnEveryDevice
    void sortsAreStable(Context gpu) {
        inputs(gpu).forEach(ints -> sort(gpu, ints));
    }

    private static void sort(Context gpu, int[] ints) {
        int[] keys = Arrays.stream(ints).map(x -> x & 0x0F03).toArray();
        int[] byKey = Arrays.stream(ints)
                .boxed()
                .sorted(Comparator.comparingInt(x -> x & 0x0F03))
                .mapToInt(x -> x)
                .toArray();
        try (var plain = DeviceVector.of(gpu, ints);
                var merged = DeviceVector.of(gpu, ints);
                var keyColumn = DeviceVector.of(gpu, keys);
                var values = DeviceVector.of(gpu, ints)) {
            plain.sort();
            merged.sort((a, b) -> (a & 0x0F03) - (b & 0x0F03));
            Keyed.sort(keyColumn, values);
            assertThat(Arrays.mismatch(
                            plain.toIntArray(), Arrays.stream(ints).sorted().toArray()))
                    .isEqualTo(-1);
            assertThat(Arrays.mismatch(merged.toIntArray(), byKey)).isEqualTo(-1);
            assertThat(Arrays.mismatch(values.toIntArray(), byKey)).isEqualTo(-1);
        }
    }

    record Wide(long key, long index, int rest) {}

    @OnEveryDevice
    void wideElementsSortInTheirLargerTiles(Context gpu) {
        assumeTrue(gpu.device().isGpu(), "only a GPU has larger tiles for wide elements");
        long[] keys = new SplittableRandom(6).longs(1_200_001).toArray();
        List<Wide> records = IntStream.range(0, keys.length)
                .mapToObj(i -> new Wide(keys[i] & 0x0F03, i, ~i))
                .toList();
        try (var longs = DeviceVector.of(gpu, keys);
                var wide = DeviceVector.of(gpu, Wide.class, records)) {
            longs.sort();
            wide.sortBy(Wide::key);
            assertThat(Arrays.mismatch(
                            longs.toLongArray(), Arrays.stream(keys).sorted().toArray()))
                    .isEqualTo(-1);
            assertIterableEquals(
                    records.stream().sorted(Comparator.comparingLong(Wide::key)).toList(), wide.toList());
        }
    }

    @OnEveryDevice
    void singlePassKernelsAgreeWithTheJdk(Context gpu) {
        inputs(gpu).forEach(ints -> runSinglePasses(gpu, ints));
    }

    private static void runSinglePasses(Context gpu, int[] ints) {
        int[] sums = ints.clone();
        Arrays.parallelPrefix(sums, Integer::sum);
        int[] runSums = new int[Math.ceilDiv(ints.length, 37)];
        long[] bins = new long[16];
        for (int i = 0; i < ints.length; i++) {
            runSums[i / 37] += ints[i];
            bins[ints[i] & 15]++;
        }
        try (var data = DeviceVector.of(gpu, ints);
                var scanned = data.inclusiveScan(Integer::sum);
                var counts = DeviceVector.allocate(gpu, long.class, 16);
                var runs =
                        Keyed.reduceRuns(DeviceRange.counting(gpu, ints.length).map(i -> i / 37), data, Integer::sum)) {
            Histograms.even(data.map(x -> x & 15), 0, 16, counts);
            assertThat(data.reduce(0, Integer::sum)).isEqualTo(sums[sums.length - 1]);
            assertThat(Arrays.mismatch(scanned.toIntArray(), sums)).isEqualTo(-1);
            assertThat(Arrays.mismatch(
                            data.filter(x -> x > 0).toIntArray(),
                            Arrays.stream(ints).filter(x -> x > 0).toArray()))
                    .isEqualTo(-1);
            assertThat(Arrays.mismatch(runs.values().toIntArray(), runSums)).isEqualTo(-1);
            assertThat(counts.toLongArray()).isEqualTo(bins);
        }
    }

    @OnEveryDevice
    void mergesAndRearrangementsAgreeWithTheJdk(Context gpu) {
        int[] ints = inputs(gpu).findFirst().orElseThrow();
        int third = ints.length / 3;
        int[] bounds = {0, 5, third, ints.length};
        Arrays.setAll(ints, i -> ints[i] >> 14);
        int[] sorted = Arrays.stream(ints).sorted().toArray();
        int[] odd = Arrays.stream(ints).filter(x -> x % 2 != 0).toArray();
        int[] even = Arrays.stream(ints).filter(x -> x % 2 == 0).toArray();
        try (var data = DeviceVector.of(gpu, ints);
                var parted = data.toVector();
                var offsets = DeviceVector.of(gpu, bounds);
                var best = data.topK(20, Integer::compare)) {
            assertArrayEquals(Arrays.copyOf(sorted, 20), best.toIntArray());
            int[] both =
                    IntStream.concat(Arrays.stream(odd), Arrays.stream(even)).toArray();
            data.partitionTo(x -> x % 2 != 0, parted.slice(0, odd.length), parted.slice(odd.length, ints.length));
            assertArrayEquals(both, parted.toIntArray());
            data.copyTo(parted);
            assertEquals(odd.length, parted.partition(x -> x % 2 != 0));
            assertArrayEquals(both, parted.toIntArray());
            parted.removeIf(x -> x % 2 != 0);
            assertArrayEquals(even, parted.toIntArray());

            Segments.sort(data, offsets, Integer::compare);
            for (int i = 1; i < bounds.length; i++) Arrays.sort(ints, bounds[i - 1], bounds[i]);
            assertArrayEquals(ints, data.toIntArray());
            try (var merged = Multisets.merge(data.slice(5, third), data.slice(third, ints.length), Integer::compare);
                    var rest = Multisets.difference(merged, data.slice(5, third), Integer::compare)) {
                assertArrayEquals(Arrays.stream(ints, 5, ints.length).sorted().toArray(), merged.toIntArray());
                assertArrayEquals(Arrays.copyOfRange(ints, third, ints.length), rest.toIntArray());
            }
        }
    }

    @OnEveryDevice
    void segmentsOfBytesAgreeWithTheJdk(Context gpu) {
        byte[] bytes = new byte[9_000];
        new SplittableRandom(7).nextBytes(bytes);
        int[] bounds = {1, 700, 5_555, 9_000};
        int[] sums = IntStream.range(1, bounds.length)
                .map(s -> IntStream.range(bounds[s - 1], bounds[s])
                        .map(i -> bytes[i])
                        .sum())
                .toArray();
        try (var data = DeviceVector.of(gpu, bytes);
                var offsets = DeviceVector.of(gpu, bounds);
                var totals = Segments.reduce(data.map(Byte::intValue), offsets, 0, Integer::sum)) {
            assertArrayEquals(sums, totals.toIntArray());
            Segments.sort(data, offsets, DeviceComparator.naturalOrder());
            for (int i = 1; i < bounds.length; i++) Arrays.sort(bytes, bounds[i - 1], bounds[i]);
            assertArrayEquals(bytes, data.toByteArray());
        }
    }
}
