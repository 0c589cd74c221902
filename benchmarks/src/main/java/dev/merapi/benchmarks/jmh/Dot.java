package dev.merapi.benchmarks.jmh;

import dev.merapi.algorithm.DeviceVector;
import java.util.Arrays;
import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.VectorOperators;
import org.openjdk.jmh.annotations.Benchmark;

/** The dot product of two vectors of floats. */
public class Dot extends OnLanes {
    private static final int BLOCK = 1 << 12;

    private final float[] left = floats(random, SIZE, 0, 1);
    private final float[] right = floats(random, SIZE, 0, 1);
    private final DeviceVector<Float> x = DeviceVector.of(cpu, left);
    private final DeviceVector<Float> y = DeviceVector.of(cpu, right);

    @Override
    void check() {
        float expected = vectors();
        requireClose(expected, merapi(), 1e-4 * expected);
    }

    @Benchmark
    public float merapi() {
        return x.zip(y, (a, b) -> a * b).reduce(0f, Float::sum);
    }

    @Benchmark
    public float vectors() {
        double[] sums = new double[Chunks.COUNT];
        Chunks.forEachIndex(chunk -> {
            double sum = 0;
            int end = Chunks.start(SIZE / BLOCK, chunk + 1);
            for (int block = Chunks.start(SIZE / BLOCK, chunk); block < end; block++) sum += dot(block * BLOCK);
            sums[chunk] = sum;
        });
        return (float) Arrays.stream(sums).sum();
    }

    private float dot(int start) {
        FloatVector a = FloatVector.zero(FLOATS);
        FloatVector b = a;
        FloatVector c = a;
        FloatVector d = a;
        for (int i = start; i < start + BLOCK; i += 4 * LANES) {
            a = FloatVector.fromArray(FLOATS, left, i).fma(FloatVector.fromArray(FLOATS, right, i), a);
            b = FloatVector.fromArray(FLOATS, left, i + LANES).fma(FloatVector.fromArray(FLOATS, right, i + LANES), b);
            c = FloatVector.fromArray(FLOATS, left, i + 2 * LANES)
                    .fma(FloatVector.fromArray(FLOATS, right, i + 2 * LANES), c);
            d = FloatVector.fromArray(FLOATS, left, i + 3 * LANES)
                    .fma(FloatVector.fromArray(FLOATS, right, i + 3 * LANES), d);
        }
        return a.add(b).add(c.add(d)).reduceLanes(VectorOperators.ADD);
    }
}
