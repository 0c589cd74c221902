package dev.merapi.algorithm;

import static dev.merapi.algorithm.Cases.assertGives;
import static dev.merapi.algorithm.Cases.assertHolds;
import static dev.merapi.testing.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import dev.merapi.error.ErrorCode;
import dev.merapi.internal.artifact.Targets;
import dev.merapi.internal.driver.DeviceInfo;
import dev.merapi.internal.driver.Placement;
import dev.merapi.runtime.Allocation;
import dev.merapi.runtime.Context;
import dev.merapi.runtime.MemoryKind;
import dev.merapi.testing.OnEveryDevice;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** Histograms. */
class HistogramTest {
    private static List<Long> tally(IntStream binOfEach, int bins) {
        long[] counts = new long[bins];
        binOfEach.forEach(bin -> counts[bin]++);
        return Arrays.stream(counts).boxed().toList();
    }

    @OnEveryDevice
    void anyNumberOfBinsCountsEveryPatternOfKeys(Context context) {
        for (int[] keys : Cases.keyPatterns(Cases.large(context)).subList(1, 5)) {
            try (DeviceVector<Integer> vector = DeviceVector.of(context, keys)) {
                for (int bins : new int[] {1, 256, 40_000}) {
                    assertGives(
                            tally(
                                    Arrays.stream(keys)
                                            .filter(x -> x >= -7 && x < bins - 7)
                                            .map(x -> x + 7),
                                    bins),
                            Histograms.even(vector, -7, bins - 7, bins),
                            bins + " bins");
                }
            }
        }
    }

    @OnEveryDevice
    void integerEdgesAreExactAtAnyWidth(Context context) {
        long[][] limits = {
            {0, 10},
            {-50, 953},
            {Integer.MIN_VALUE, 1L << 31},
            {-3, 1L << 32},
            {5, 1_000_000_007_000_000_009L},
            {Long.MIN_VALUE, Long.MAX_VALUE}
        };
        for (long[] limit : limits) {
            int bins = 97;
            BigInteger lower = BigInteger.valueOf(limit[0]);
            BigInteger width = BigInteger.valueOf(limit[1]).subtract(lower);
            long[] samples = IntStream.rangeClosed(0, bins)
                    .mapToLong(edge -> width.multiply(BigInteger.valueOf(edge))
                            .divide(BigInteger.valueOf(bins))
                            .add(lower)
                            .longValue())
                    .flatMap(edge -> LongStream.of(edge - 1, edge, edge, edge + 1, edge + 1, edge + 1, edge + 1))
                    .toArray();
            IntStream expected = Arrays.stream(samples)
                    .filter(x -> x >= limit[0] && x < limit[1])
                    .mapToInt(x -> BigInteger.valueOf(x)
                            .subtract(lower)
                            .multiply(BigInteger.valueOf(bins))
                            .divide(width)
                            .intValue());
            try (DeviceVector<Long> vector = DeviceVector.of(context, samples)) {
                assertGives(
                        tally(expected, bins),
                        Histograms.even(vector, limit[0], limit[1], bins),
                        Arrays.toString(limit));
            }
        }
    }

    @OnEveryDevice
    void floatsCountBetweenTheLimitsAndNansDoNot(Context context) {
        List<Float> samples = new ArrayList<>(List.of(
                Float.NaN, Float.POSITIVE_INFINITY, -0f, 0.7f, Math.nextDown(0.7f), -0.3f, Math.nextDown(-0.3f)));
        new SplittableRandom(1).doubles(Cases.large(context), -0.5, 1).forEach(x -> samples.add((float) x));
        try (DeviceVector<Float> vector = DeviceVector.of(context, float.class, samples);
                DeviceVector<Long> counts =
                        DeviceRange.constant(context, 9L, 10).toVector()) {
            Histograms.even(vector, -0.3f, 0.7f, counts);
            assertHolds(
                    tally(
                            samples.stream()
                                    .filter(x -> x >= -0.3f && x < 0.7f)
                                    .mapToInt(x -> (int) IntStream.range(1, 10)
                                            .filter(k -> (float) (((10.0 - k) * -0.3f + (double) k * 0.7f) / 10) <= x)
                                            .count()),
                            10),
                    counts,
                    "floats");
            Histograms.even(vector.filter(x -> x != 0.7f).map(Float::doubleValue), 0, 1, counts);
            assertHolds(
                    tally(
                            samples.stream()
                                    .filter(x -> x >= 0 && x < 1 && x != 0.7f)
                                    .mapToInt(x -> (int) (x * 10.0)),
                            10),
                    counts,
                    "doubles");
            Histograms.even(vector.slice(0, 0), 0, 1, counts);
            assertHolds(Collections.nCopies(10, 0L), counts, "no samples");
        }
    }

    @OnEveryDevice
    void givenEdgesIncludeTheLowerOne(Context context) {
        int[] samples = Cases.random(Cases.large(context), 120);
        int[] edges = {3, 4, 4, 50, 100};
        List<Long> expected = IntStream.range(0, 4)
                .mapToObj(bin -> Arrays.stream(samples)
                        .filter(x -> x >= edges[bin] && x < edges[bin + 1])
                        .count())
                .toList();
        try (DeviceVector<Integer> vector = DeviceVector.of(context, samples);
                DeviceVector<Integer> edgeVector = DeviceVector.of(context, edges)) {
            assertGives(expected, Histograms.withEdges(vector, edgeVector, Integer::compare), "edges");
        }
    }

    @OnEveryDevice
    void badBinsAreRefused(Context context) {
        try (DeviceVector<Float> floats = DeviceVector.allocate(context, float.class, 1);
                DeviceVector<Long> longs = DeviceVector.allocate(context, long.class, 4)) {
            assertRefused(ErrorCode.INVALID_SIZE, () -> Histograms.even(floats, 0, 1, 0), "bins");
            assertRefused(ErrorCode.INVALID_SIZE, () -> Histograms.withEdges(floats, floats, Float::compare), "bins");
            assertRefused(
                    ErrorCode.INVALID_SIZE,
                    () -> Histograms.withEdges(floats, DeviceRange.constant(context, 1f, 4), Float::compare, longs));
            assertRefused(ErrorCode.INVALID_VALUE, () -> Histograms.even(longs, 0, 4, longs), "overlaps");
            assertRefused(ErrorCode.INVALID_VALUE, () -> Histograms.even(longs, 4, 4, 1), "limits");
            for (float[] limits : new float[][] {
                {1, 1}, {2, 1}, {0, Float.NaN}, {-Float.MAX_VALUE, Float.MAX_VALUE}, {0, Float.MIN_VALUE}
            }) {
                assertRefused(
                        ErrorCode.INVALID_VALUE, () -> Histograms.even(floats, limits[0], limits[1], 4), "limits");
            }
        }
    }

    @Test
    void memoryThatTakesNoAtomicsGetsNone() {
        DeviceInfo real = SpareCpu.asItIs().info();
        Map<Placement, DeviceInfo.Access> memory = new HashMap<>(real.memory());
        memory.put(Placement.HOST, new DeviceInfo.Access(true, false, true, false));
        DeviceInfo card = new DeviceInfo(
                real.name(),
                real.target(),
                real.compiler(),
                real.units(),
                real.warpSize(),
                real.maxBlock(),
                real.maxGrid(),
                real.totalBytes(),
                Set.of(DeviceInfo.Trait.GPU),
                memory);
        List<String> kernels = new CopyOnWriteArrayList<>();
        new SpareCpu("spare", card).run(source -> kernels.add(source.text(Targets.amd("gfx1100"))), context -> {
            try (Allocation<Long> counts = context.allocate(long.class, 4, MemoryKind.HOST)) {
                DeviceSpan<Long> bins = DeviceSpan.of(context, counts.pointer(), 4);
                Histograms.even(DeviceRange.counting(context, 1001).map(i -> (int) (i % 4)), 0, 4, bins);
                assertThat(bins.toLongArray()).containsExactly(251, 250, 250, 250);
            }
        });
        assertThat(kernels.getLast()).contains("merapi_Transform").doesNotContain("= ATOMIC_ADD");
    }
}
