package dev.merapi.benchmarks;

import dev.merapi.algorithm.DeviceRange;
import dev.merapi.algorithm.DeviceVector;
import dev.merapi.algorithm.Histograms;
import dev.merapi.algorithm.Keyed;
import dev.merapi.runtime.Context;
import java.util.List;

/** The algorithms beside CUB's, through the public API with ordinary lambdas and default settings. */
public final class Algorithms {
    private final Context gpu;
    private final Cases cases;
    private final Input input;
    private final Expected expected;
    private final DeviceVector<Integer> ints;
    private final DeviceVector<Integer> runKeys;
    private final DeviceVector<Integer> intsOut;
    private final DeviceVector<Long> longs;
    private final DeviceVector<Long> longsOut;
    private final DeviceVector<Float> floats;
    private final DeviceVector<Float> floatsOut;
    private float sum;
    private long result;

    private Algorithms(Context gpu, Cases cases, Input input) {
        this.gpu = gpu;
        this.cases = cases;
        this.input = input;
        expected = new Expected(input);
        DeviceRange<Long> indices = DeviceRange.counting(gpu, input.size());
        ints = indices.map(input::intAt).toVector();
        runKeys = indices.map(input::runKeyAt).toVector();
        longs = indices.map(input::longAt).toVector();
        floats = indices.map(input::floatAt).toVector();
        intsOut = DeviceVector.allocate(gpu, int.class, input.size());
        longsOut = DeviceVector.allocate(gpu, long.class, input.size());
        floatsOut = DeviceVector.allocate(gpu, float.class, input.size());
    }

    /** Runs the cases; {@code --help} lists the options. */
    public static void main(String[] args) {
        Harness.run(args, (gpu, log2n, cases) -> {
            for (Input.Kind kind : Input.Kind.values()) {
                Algorithms suite = new Algorithms(gpu, cases, new Input(kind, log2n));
                if (kind == Input.Kind.RANDOM) suite.streaming();
                suite.selecting();
                suite.sorting();
                suite.release();
            }
        });
    }

    /** The cases whose time does not depend on the data. */
    private void streaming() {
        cases.measure("copy_i32", () -> ints.copyTo(intsOut), () -> {
            int[] out = intsOut.toIntArray();
            expected.each(i -> out[i] == input.intAt(i));
        });
        try (DeviceVector<Float> y = floats.toVector()) {
            cases.measure(
                    "saxpy_f32", () -> floats.zip(y, (a, b) -> 2.5f * a + b).copyTo(floatsOut), () -> {
                        float[] out = floatsOut.toFloatArray();
                        expected.each(i -> out[i] == 2.5f * input.floatAt(i) + input.floatAt(i));
                    });
        }
        cases.measure("reduce_f32", () -> sum = floats.reduce(0f, Float::sum), () -> expected.sum(sum));
        cases.measure("scan_i32", () -> ints.inclusiveScan(Integer::sum, intsOut), () -> {
            int[] out = intsOut.toIntArray();
            expected.each(i -> out[i] == (i == 0 ? 0 : out[i - 1]) + input.intAt(i));
        });
        cases.measure("scan_i64", () -> longs.inclusiveScan(Long::sum, longsOut), () -> {
            long[] out = longsOut.toLongArray();
            expected.each(i -> out[i] == (i == 0 ? 0 : out[i - 1]) + input.longAt(i));
        });
        cases.measure(
                "filter_map_reduce",
                () -> result =
                        ints.filter(x -> (x & 1) == 0).map(x -> (long) x * x).reduce(0L, Long::sum),
                () -> expected.evenSquares(result));
    }

    private void selecting() {
        cases.measure(
                input.name("filter_i32"),
                () -> result = ints.filter(x -> (x & 1) == 0).compactTo(intsOut),
                () -> expected.evens(intsOut.toIntArray(), result));
        cases.measure(
                input.name("reduce_by_key_i32_f32"),
                () -> result = Keyed.reduceRuns(runKeys, floats, Float::sum, intsOut, floatsOut),
                () -> expected.runs(intsOut.toIntArray(), floatsOut.toFloatArray(), result));
        try (DeviceVector<Long> bins = DeviceVector.allocate(gpu, long.class, 256)) {
            cases.measure(
                    input.name("histogram_256_f32"),
                    () -> Histograms.even(floats, 0f, 1f, bins),
                    () -> expected.histogram(bins.toLongArray()));
        }
    }

    private void sorting() {
        Runnable checkInts = () -> {
            int[] out = intsOut.toIntArray();
            expected.sorted(i -> out[i], input::intAt, i -> out[i]);
        };
        cases.measure(input.name("sort_i32"), () -> ints.copyTo(intsOut), intsOut::sort, checkInts);
        cases.measure(input.name("sort_i64"), () -> longs.copyTo(longsOut), longsOut::sort, () -> {
            long[] out = longsOut.toLongArray();
            expected.sorted(i -> out[i], input::longAt, i -> out[i]);
        });
        Runnable restorePairs = () -> {
            ints.copyTo(intsOut);
            floats.copyTo(floatsOut);
        };
        cases.measure(input.name("sort_pairs_i32_f32"), restorePairs, () -> Keyed.sort(intsOut, floatsOut), () -> {
            int[] keys = intsOut.toIntArray();
            float[] values = floatsOut.toFloatArray();
            expected.sorted(i -> keys[i], i -> pair(input.intAt(i), input.floatAt(i)), i -> pair(keys[i], values[i]));
        });
        cases.measure(
                input.name("sort_comparator_i32"),
                () -> ints.copyTo(intsOut),
                () -> intsOut.sort((a, b) -> Integer.compare(a, b)),
                checkInts);
    }

    private static long pair(int key, float value) {
        return (long) key << 32 | Float.floatToIntBits(value);
    }

    private void release() {
        for (DeviceVector<?> vector : List.of(ints, runKeys, intsOut, longs, longsOut, floats, floatsOut))
            vector.close();
    }
}
