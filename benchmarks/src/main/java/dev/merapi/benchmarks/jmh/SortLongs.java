package dev.merapi.benchmarks.jmh;

import dev.merapi.algorithm.DeviceVector;
import java.util.Arrays;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Setup;

/** Sorts random longs in place. The input is restored off the clock. */
public class SortLongs extends OnCpu {
    private final long[] input = random.longs(SIZE).toArray();
    private final long[] array = new long[SIZE];
    private final DeviceVector<Long> original = DeviceVector.of(cpu, input);
    private final DeviceVector<Long> vector = DeviceVector.allocate(cpu, long.class, SIZE);

    @Setup(Level.Invocation)
    public void restore() {
        System.arraycopy(input, 0, array, 0, SIZE);
        original.copyTo(vector);
        cpu.queue().finish();
    }

    @Override
    void check() {
        restore();
        parallelSort();
        merapi();
        requireSame(array, vector.toLongArray());
    }

    @Benchmark
    public void merapi() {
        vector.sort();
        cpu.queue().finish();
    }

    @Benchmark
    public void parallelSort() {
        Arrays.parallelSort(array);
    }
}
