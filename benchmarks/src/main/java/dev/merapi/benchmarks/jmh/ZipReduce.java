package dev.merapi.benchmarks.jmh;

import dev.merapi.algorithm.DeviceVector;
import java.util.stream.IntStream;
import org.openjdk.jmh.annotations.Benchmark;

/** The dot product of two vectors of ints, as a long. */
public class ZipReduce extends OnCpu {
    private final int[] left = random.ints(SIZE).toArray();
    private final int[] right = random.ints(SIZE).toArray();
    private final DeviceVector<Integer> x = DeviceVector.of(cpu, left);
    private final DeviceVector<Integer> y = DeviceVector.of(cpu, right);

    @Override
    void check() {
        requireSame(loop(), merapi());
    }

    @Benchmark
    public long merapi() {
        return x.zip(y, (a, b) -> (long) a * b).reduce(0L, Long::sum);
    }

    @Benchmark
    public long loop() {
        int[] a = left;
        int[] b = right;
        return Chunks.sum(SIZE, (from, to) -> {
            long sum = 0;
            for (int i = from; i < to; i++) sum += (long) a[i] * b[i];
            return sum;
        });
    }

    @Benchmark
    public long stream() {
        return IntStream.range(0, SIZE)
                .parallel()
                .mapToLong(i -> (long) left[i] * right[i])
                .sum();
    }
}
