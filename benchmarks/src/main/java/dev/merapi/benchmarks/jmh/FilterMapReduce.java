package dev.merapi.benchmarks.jmh;

import dev.merapi.algorithm.DeviceVector;
import java.util.Arrays;
import org.openjdk.jmh.annotations.Benchmark;

/** The sum of the squares of the even numbers, which are a random half. */
public class FilterMapReduce extends OnCpu {
    private final int[] array = random.ints(SIZE).toArray();
    private final DeviceVector<Integer> vector = DeviceVector.of(cpu, array);

    @Override
    void check() {
        requireSame(
                Arrays.stream(array)
                        .filter(x -> (x & 1) == 0)
                        .mapToLong(x -> (long) x * x)
                        .sum(),
                merapi());
    }

    @Benchmark
    public long merapi() {
        return vector.filter(x -> (x & 1) == 0).map(x -> (long) x * x).reduce(0L, Long::sum);
    }

    @Benchmark
    public long loop() {
        int[] values = array;
        return Chunks.sum(SIZE, (from, to) -> {
            long sum = 0;
            for (int i = from; i < to; i++) {
                int x = values[i];
                if ((x & 1) == 0) sum += (long) x * x;
            }
            return sum;
        });
    }

    @Benchmark
    public long stream() {
        return Arrays.stream(array)
                .parallel()
                .filter(x -> (x & 1) == 0)
                .mapToLong(x -> (long) x * x)
                .sum();
    }
}
