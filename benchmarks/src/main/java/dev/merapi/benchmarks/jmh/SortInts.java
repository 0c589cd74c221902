package dev.merapi.benchmarks.jmh;

import dev.merapi.algorithm.DeviceVector;
import java.util.Arrays;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Setup;

/** Sorts random ints in place. The input is restored off the clock. */
public class SortInts extends OnCpu {
    private final int[] input = random.ints(SIZE).toArray();
    private final int[] array = new int[SIZE];
    private final DeviceVector<Integer> original = DeviceVector.of(cpu, input);
    private final DeviceVector<Integer> vector = DeviceVector.allocate(cpu, int.class, SIZE);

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
        requireSame(array, vector.toIntArray());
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
