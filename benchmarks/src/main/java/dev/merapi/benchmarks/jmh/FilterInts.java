package dev.merapi.benchmarks.jmh;

import dev.merapi.algorithm.DeviceVector;
import java.util.Arrays;
import jdk.incubator.vector.IntVector;
import jdk.incubator.vector.VectorMask;
import jdk.incubator.vector.VectorOperators;
import org.openjdk.jmh.annotations.Benchmark;

/** The positive half of random ints, in order, into memory that exists already. */
public class FilterInts extends OnLanes {
    private final int[] values = random.ints(SIZE).toArray();
    private final int[] result = new int[SIZE];
    private final DeviceVector<Integer> in = DeviceVector.of(cpu, values);
    private final DeviceVector<Integer> out = DeviceVector.allocate(cpu, int.class, SIZE);

    @Override
    void check() {
        requireSame(Arrays.copyOf(result, vectors()), out.slice(0, merapi()).toIntArray());
    }

    @Benchmark
    public long merapi() {
        return in.filter(x -> x > 0).compactTo(out);
    }

    @Benchmark
    public int vectors() {
        int[] offsets = new int[Chunks.COUNT + 1];
        Chunks.forEachIndex(chunk -> offsets[chunk + 1] = count(start(chunk), start(chunk + 1)));
        for (int chunk = 0; chunk < Chunks.COUNT; chunk++) offsets[chunk + 1] += offsets[chunk];
        Chunks.forEachIndex(chunk -> store(start(chunk), start(chunk + 1), offsets[chunk], offsets[chunk + 1]));
        return offsets[Chunks.COUNT];
    }

    private static int start(int chunk) {
        return Chunks.start(SIZE / LANES, chunk) * LANES;
    }

    private int count(int from, int to) {
        int count = 0;
        for (int i = from; i < to; i += LANES) {
            count += IntVector.fromArray(INTS, values, i)
                    .compare(VectorOperators.GT, 0)
                    .trueCount();
        }
        return count;
    }

    /** Stores whole vectors, which needs no mask, until one would reach into the next chunk's results. */
    private void store(int from, int to, int offset, int end) {
        int i = from;
        int at = offset;
        for (; i < to && at <= end - LANES; i += LANES) {
            IntVector vector = IntVector.fromArray(INTS, values, i);
            VectorMask<Integer> kept = vector.compare(VectorOperators.GT, 0);
            vector.compress(kept).intoArray(result, at);
            at += kept.trueCount();
        }
        for (; i < to; i++) if (values[i] > 0) result[at++] = values[i];
    }
}
