package dev.merapi.benchmarks.jmh;

import dev.merapi.algorithm.DeviceVector;
import java.util.Arrays;
import org.openjdk.jmh.annotations.Benchmark;

/** The running sums of ints, in place on both sides. The time does not depend on the values. */
public class ScanInts extends OnCpu {
    private final int[] array = random.ints(SIZE).toArray();
    private final DeviceVector<Integer> vector = DeviceVector.of(cpu, array);

    @Override
    void check() {
        int[] expected = vector.toIntArray();
        Arrays.parallelPrefix(expected, Integer::sum);
        merapi();
        requireSame(expected, vector.toIntArray());
    }

    @Benchmark
    public void merapi() {
        vector.inclusiveScan(Integer::sum, vector);
        cpu.queue().finish();
    }

    @Benchmark
    public void parallelPrefix() {
        Arrays.parallelPrefix(array, Integer::sum);
    }
}
