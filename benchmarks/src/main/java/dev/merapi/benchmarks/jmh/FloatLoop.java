package dev.merapi.benchmarks.jmh;

import dev.merapi.algorithm.DeviceVector;
import jdk.incubator.vector.FloatVector;
import org.openjdk.jmh.annotations.Benchmark;

/** 64 dependent steps of the logistic map for each float. The map is chaotic, so any other rounding fails the check. */
public class FloatLoop extends OnLanes {
    private static final int COUNT = 1 << 21;
    private static final int STEPS = 64;
    private static final float RATE = 3.9f;

    private final float[] seeds = floats(random, COUNT, 0, 1);
    private final float[] result = new float[COUNT];
    private final DeviceVector<Float> in = DeviceVector.of(cpu, seeds);
    private final DeviceVector<Float> out = DeviceVector.allocate(cpu, float.class, COUNT);

    @Override
    void check() {
        vectors();
        merapi();
        requireSame(result, out.toFloatArray());
    }

    @Benchmark
    public void merapi() {
        in.map(seed -> {
                    float x = seed;
                    for (int step = 0; step < STEPS; step++) x = RATE * x * (1 - x);
                    return x;
                })
                .copyTo(out);
        cpu.queue().finish();
    }

    @Benchmark
    public void vectors() {
        Chunks.forEach(COUNT / (8 * LANES), (from, to) -> {
            for (int group = from; group < to; group++) iterate(group * 8 * LANES);
        });
    }

    /** Eight vectors at a time, as each step waits for the one before it. */
    private void iterate(int i) {
        FloatVector one = FloatVector.broadcast(FLOATS, 1f);
        FloatVector a = FloatVector.fromArray(FLOATS, seeds, i);
        FloatVector b = FloatVector.fromArray(FLOATS, seeds, i + LANES);
        FloatVector c = FloatVector.fromArray(FLOATS, seeds, i + 2 * LANES);
        FloatVector d = FloatVector.fromArray(FLOATS, seeds, i + 3 * LANES);
        FloatVector e = FloatVector.fromArray(FLOATS, seeds, i + 4 * LANES);
        FloatVector f = FloatVector.fromArray(FLOATS, seeds, i + 5 * LANES);
        FloatVector g = FloatVector.fromArray(FLOATS, seeds, i + 6 * LANES);
        FloatVector h = FloatVector.fromArray(FLOATS, seeds, i + 7 * LANES);
        for (int step = 0; step < STEPS; step++) {
            a = a.mul(RATE).mul(one.sub(a));
            b = b.mul(RATE).mul(one.sub(b));
            c = c.mul(RATE).mul(one.sub(c));
            d = d.mul(RATE).mul(one.sub(d));
            e = e.mul(RATE).mul(one.sub(e));
            f = f.mul(RATE).mul(one.sub(f));
            g = g.mul(RATE).mul(one.sub(g));
            h = h.mul(RATE).mul(one.sub(h));
        }
        a.intoArray(result, i);
        b.intoArray(result, i + LANES);
        c.intoArray(result, i + 2 * LANES);
        d.intoArray(result, i + 3 * LANES);
        e.intoArray(result, i + 4 * LANES);
        f.intoArray(result, i + 5 * LANES);
        g.intoArray(result, i + 6 * LANES);
        h.intoArray(result, i + 7 * LANES);
    }
}
