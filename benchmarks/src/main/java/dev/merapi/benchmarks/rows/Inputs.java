package dev.merapi.benchmarks.rows;

import static dev.merapi.benchmarks.Input.mix;

import dev.merapi.algorithm.DeviceRange;
import dev.merapi.algorithm.DeviceVector;
import dev.merapi.runtime.Context;
import java.util.ArrayList;
import java.util.List;

/** Makes the vectors of one case on the device, and frees them together. */
final class Inputs implements AutoCloseable {
    private final Context gpu;
    private final int log2count;
    private final List<DeviceVector<?>> vectors = new ArrayList<>();

    Inputs(Context gpu, int log2count) {
        this.gpu = gpu;
        this.log2count = log2count;
    }

    Context gpu() {
        return gpu;
    }

    int count() {
        return 1 << log2count;
    }

    <T> DeviceVector<T> of(Element<T> element, Shape shape) {
        return store(DeviceRange.tabulate(
                gpu, count(), i -> element.of().apply(shape.bitsAt(i, log2count), shape.tagAt(i))));
    }

    <T> DeviceVector<T> left(Element<T> element, Overlap overlap) {
        return side(element, overlap, false);
    }

    <T> DeviceVector<T> right(Element<T> element, Overlap overlap) {
        return side(element, overlap, true);
    }

    /** Half the count. The gaps add up to about the count, which the shift spreads over a quarter of all keys. */
    private <T> DeviceVector<T> side(Element<T> element, Overlap overlap, boolean isRight) {
        DeviceRange<Long> indices = DeviceRange.counting(gpu, count() / 2);
        long least = overlap.leastBits(isRight);
        int shift = 62 - log2count;
        try (DeviceVector<Long> ranks =
                indices.map(i -> overlap.gapAt(i, isRight)).inclusiveScan(Long::sum)) {
            return store(ranks.zip(
                    indices, (rank, i) -> element.of().apply(least + (rank << shift), isRight ? ~i : i)));
        }
    }

    /** Every index once, in no regular order. Odd factors and a shifted exclusive or can each be undone. */
    DeviceVector<Integer> permutation() {
        long mask = count() - 1L;
        return store(DeviceRange.tabulate(gpu, count(), i -> {
            long once = (i * 0x9E3779B1L) & mask;
            return (int) (((once ^ (once >> (log2count / 2))) * 0x85EBCA6BL) & mask);
        }));
    }

    /** Each inner offset moves by less than the mean, so lengths run from 1 to nearly twice the mean. */
    DeviceVector<Integer> offsets(int mean) {
        int length = Math.min(mean, count());
        long segments = count() / length;
        return store(DeviceRange.tabulate(
                gpu, segments + 1, i -> (int) (i * length + (i == 0 || i == segments ? 0 : mix(i) & (length - 1)))));
    }

    <T> DeviceVector<T> zeros(Class<T> type, long size) {
        return keep(DeviceVector.allocate(gpu, type, size));
    }

    <T> DeviceVector<T> store(DeviceRange<T> range) {
        return keep(range.toVector());
    }

    private <T> DeviceVector<T> keep(DeviceVector<T> vector) {
        vectors.add(vector);
        return vector;
    }

    @Override
    public void close() {
        vectors.forEach(DeviceVector::close);
    }
}
