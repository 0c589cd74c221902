package dev.merapi.internal.startup;

import dev.merapi.algorithm.DeviceVector;
import dev.merapi.algorithm.Histograms;
import dev.merapi.algorithm.Keyed;
import dev.merapi.algorithm.Multisets;
import dev.merapi.array.DeviceArray;
import dev.merapi.array.Matrices;
import dev.merapi.kernel.DevicePtr;
import dev.merapi.runtime.CommandQueue;
import dev.merapi.runtime.Context;
import dev.merapi.runtime.Grid;
import java.lang.foreign.Arena;

/**
 * Repeats the usual calls on an {@link IdleDevice}, until HotSpot has compiled their host code. Most programs make too
 * few calls for that, and in the interpreter the host's part of a call is many times a small kernel's time.
 *
 * <p>No call here asks for the type of a function's results, since that would take the compiler or the disk cache.
 */
final class Drill {
    /**
     * HotSpot looks at a method after every 128 calls, and compiles it the second time, or the third if it is busy. Many
     * more would have it specialize the code for the idle device.
     */
    private static final int ROUNDS = 390;

    /**
     * HotSpot must also see what only a context's first calls do. Otherwise it leaves that out of its code, and at the
     * user's first call sends whole methods back to the interpreter.
     */
    private static final int CONTEXTS = 10;

    /** Enough for a merge sort to have a pass. */
    private static final int COUNT = 1 << 14;

    private static final int SIDE = 1 << 7;

    private record Sums(int count, float total) {}

    private final CommandQueue queue;
    private final DeviceVector<Integer> keys;
    private final DeviceVector<Integer> results;
    private final DeviceVector<Float> values;
    private final DeviceVector<Float> totals;
    private final DeviceVector<Long> bins;
    private final DeviceVector<Sums> records;

    private Drill(Context context) {
        queue = context.queue();
        keys = DeviceVector.allocate(context, int.class, COUNT);
        results = DeviceVector.allocate(context, int.class, COUNT);
        values = DeviceVector.allocate(context, float.class, COUNT);
        totals = DeviceVector.allocate(context, float.class, COUNT);
        bins = DeviceVector.allocate(context, long.class, 16);
        records = DeviceVector.allocate(context, Sums.class, 1);
    }

    static void perform(Startup.Chore part) {
        for (int i = 0; i < CONTEXTS && !Startup.coresCompute; i++) {
            try (Arena memory = Arena.ofConfined();
                    Context context = IdleDevice.open(memory)) {
                Drill drill = new Drill(context);
                for (int round = 0; round < ROUNDS / CONTEXTS; round++) drill.round(part);
            }
        }
    }

    private void round(Startup.Chore part) {
        switch (part) {
            case DRILL_STREAMS -> streams();
            case DRILL_RADIX_SORTS -> keys.sort();
            case DRILL_MERGE_SORTS -> merges();
            case DRILL_ARRAYS -> arrays();
            default -> keys();
        }
        queue.finish();
    }

    private void streams() {
        DevicePtr<Float> out = totals.pointer();
        float value = values.filter(x -> x > 0).map(x -> x * x).reduce(0f, Float::sum);
        queue.launch(Grid.of(COUNT), thread -> out.set(thread.globalIndex(), value));
        values.zip(totals, Float::sum).copyTo(totals);
        values.map(x -> -x).copyTo(totals);
        values.inclusiveScan(Float::sum).close();
        values.filter(x -> x > 0).toVector().close();
    }

    private void merges() {
        keys.sort(Integer::compare);
        long _ = Multisets.intersection(keys, keys, Integer::compare, results);
    }

    private void arrays() {
        DeviceArray<Float> in = DeviceArray.of(values, SIDE, SIDE);
        DeviceArray<Float> out = DeviceArray.of(totals, SIDE, SIDE);
        Matrices.multiply(in, in.transposed(), float.class)
                .zip(in.slice(0, 0, 1), Float::sum)
                .copyTo(out);
        in.reduce(0, 0f, Float::sum).copyTo(out.slice(0, 0, 1));
    }

    private void keys() {
        long _ = Keyed.reduceRuns(keys, values, Float::sum, results, totals);
        Histograms.even(values, 0f, 1f, bins);
        Histograms.even(keys, 0, COUNT, bins);
        Keyed.sort(keys, values);
        Sums _ = records.reduce(records.get(0), (a, _) -> a);
    }
}
