package dev.merapi.benchmarks.jmh;

import dev.merapi.algorithm.DeviceVector;
import java.util.stream.IntStream;
import org.openjdk.jmh.annotations.Benchmark;

/** {@code 2.5 x + y} of floats, into a third vector. */
public class ZipStore extends OnCpu {
    private final float[] left = floats(random, SIZE, 0, 1);
    private final float[] right = floats(random, SIZE, 0, 1);
    private final float[] result = new float[SIZE];
    private final DeviceVector<Float> x = DeviceVector.of(cpu, left);
    private final DeviceVector<Float> y = DeviceVector.of(cpu, right);
    private final DeviceVector<Float> out = DeviceVector.allocate(cpu, float.class, SIZE);

    @Override
    void check() {
        loop();
        merapi();
        requireSame(result, out.toFloatArray());
    }

    @Benchmark
    public void merapi() {
        x.zip(y, (a, b) -> 2.5f * a + b).copyTo(out);
        cpu.queue().finish();
    }

    @Benchmark
    public long loop() {
        float[] a = left;
        float[] b = right;
        float[] c = result;
        return Chunks.sum(SIZE, (from, to) -> {
            for (int i = from; i < to; i++) c[i] = 2.5f * a[i] + b[i];
            return 0;
        });
    }

    @Benchmark
    public void stream() {
        IntStream.range(0, SIZE).parallel().forEach(i -> result[i] = 2.5f * left[i] + right[i]);
    }
}
