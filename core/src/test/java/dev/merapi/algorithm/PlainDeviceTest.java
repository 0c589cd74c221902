package dev.merapi.algorithm;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.merapi.internal.artifact.Artifact;
import dev.merapi.internal.artifact.Target;
import dev.merapi.internal.artifact.Target.Feature;
import dev.merapi.internal.artifact.Targets;
import dev.merapi.internal.driver.DeviceInfo;
import dev.merapi.runtime.Context;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A device with none of the optional features, which no driver in CI is. */
class PlainDeviceTest {
    /** Emitting for it refuses a kernel that needs either feature. */
    private static final Target PLAIN = Targets.openCl("opencl").without(Feature.WARPS, Feature.LONG_ATOMICS);

    @ParameterizedTest(name = "tuned for a GPU: {0}")
    @ValueSource(booleans = {true, false})
    void algorithmsNeedNeitherSubgroupsNorLongAtomics(boolean gpu) {
        List<Artifact> emitted = new CopyOnWriteArrayList<>();
        SpareCpu.withOnly(gpu ? Set.of(DeviceInfo.Trait.GPU) : Set.of(), Feature.WARPS, Feature.LONG_ATOMICS)
                .run(source -> emitted.add(source.compile(PLAIN)), context -> {
                    EveryAlgorithmTest.runAll(context, Sample.INT, 5_003);
                    runTheRest(context);
                    runQueries(context);
                });
        assertThat(emitted).hasSizeGreaterThan(50);
    }

    private static void runQueries(Context context) {
        int[] keys = Cases.random(5_003, 3000);
        List<GroupTest.Row> rows = Arrays.stream(keys)
                .mapToObj(key -> new GroupTest.Row(key, key % 7))
                .toList();
        GroupTest.assertBest(context, rows);
        GroupTest.assertGroups(
                context, GroupTest.Row.class, rows, row -> row, row -> (1L << 31) + row.value(), Long::sum);
    }

    private static void runTheRest(Context context) {
        int[] values = Cases.random(20_000, 100);
        List<Integer> list = Cases.boxed(values);
        long[] counts = new long[100];
        for (int value : values) counts[value]++;
        try (DeviceVector<Integer> data = DeviceVector.of(context, values);
                DeviceVector<Long> bins = Histograms.even(data, 0, 100, 100)) {
            assertThat(bins.toLongArray()).isEqualTo(counts);
            assertEquals(list.stream().reduce(Integer::sum), data.reduce(Integer::sum));
            Cases.assertGives(Cases.inclusiveScan(list, Integer::sum), data.inclusiveScan(Integer::sum), "scan");
            // A few long segments, and then many short ones.
            for (int length : List.of(10_000, 20)) {
                DeviceRange<Long> offsets = DeviceRange.counting(context, 0, length, values.length / length + 1);
                List<List<Integer>> segments =
                        Cases.runs(Cases.boxed(Cases.ints(values.length, i -> i / length)), list);
                data.copyFrom(list);
                Cases.assertGives(
                        segments.stream()
                                .map(segment -> segment.stream().reduce(0, Integer::sum))
                                .toList(),
                        Segments.reduce(data, offsets, 0, Integer::sum),
                        "segmented reduce");
                Segments.sort(data, offsets, Integer::compare);
                Cases.assertHolds(
                        segments.stream()
                                .flatMap(segment -> segment.stream().sorted())
                                .toList(),
                        data,
                        "segmented sort");
            }
        }
    }
}
