package dev.merapi.benchmarks.jmh;

import dev.merapi.algorithm.DeviceVector;
import dev.merapi.kernel.DevicePtr;
import dev.merapi.runtime.Grid;
import jdk.incubator.vector.FloatVector;
import org.openjdk.jmh.annotations.Benchmark;

/** The mean of each inner cell of a square of floats and its four neighbours. */
public class Stencil extends OnLanes {
    private static final int SIDE = 4096;

    private final float[] cells = floats(random, SIDE * SIDE, 0, 1);
    private final float[] result = new float[SIDE * SIDE];
    private final DeviceVector<Float> source = DeviceVector.of(cpu, cells);
    private final DeviceVector<Float> target = DeviceVector.allocate(cpu, float.class, SIDE * SIDE);

    @Override
    void check() {
        vectors();
        merapi();
        requireSame(result, target.toFloatArray());
    }

    @Benchmark
    public void merapi() {
        int width = SIDE;
        int height = SIDE;
        DevicePtr<Float> in = source.pointer();
        DevicePtr<Float> out = target.pointer();
        cpu.queue().launch(Grid.of(width, height), t -> {
            int x = (int) t.globalIndex();
            int y = (int) t.globalIndexY();
            if (x == 0 || y == 0 || x == width - 1 || y == height - 1) return;
            int i = y * width + x;
            out.set(i, 0.2f * (in.get(i) + in.get(i - 1) + in.get(i + 1) + in.get(i - width) + in.get(i + width)));
        });
        cpu.queue().finish();
    }

    @Benchmark
    public void vectors() {
        Chunks.forEach(SIDE - 2, (from, to) -> {
            for (int y = from + 1; y <= to; y++) row(cells, result, y * SIDE + 1, y * SIDE + SIDE - 1);
        });
    }

    private static void row(float[] in, float[] out, int from, int to) {
        int i = from;
        for (; i <= to - LANES; i += LANES) {
            FloatVector.fromArray(FLOATS, in, i)
                    .add(FloatVector.fromArray(FLOATS, in, i - 1))
                    .add(FloatVector.fromArray(FLOATS, in, i + 1))
                    .add(FloatVector.fromArray(FLOATS, in, i - SIDE))
                    .add(FloatVector.fromArray(FLOATS, in, i + SIDE))
                    .mul(0.2f)
                    .intoArray(out, i);
        }
        for (; i < to; i++) out[i] = 0.2f * (in[i] + in[i - 1] + in[i + 1] + in[i - SIDE] + in[i + SIDE]);
    }
}
