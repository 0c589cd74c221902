package dev.merapi.benchmarks;

import static dev.merapi.benchmarks.Kernels.BLOCK;
import static dev.merapi.benchmarks.Kernels.measure;
import static dev.merapi.benchmarks.Kernels.random;
import static dev.merapi.benchmarks.Kernels.require;

import dev.merapi.algorithm.DeviceRange;
import dev.merapi.algorithm.DeviceVector;
import dev.merapi.kernel.DevicePtr;
import dev.merapi.kernel.Half;
import dev.merapi.kernel.KernelBody;
import dev.merapi.kernel.KernelThread;
import dev.merapi.runtime.Context;
import dev.merapi.runtime.Grid;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;

/** The cases of {@link Kernels} in which a language model spends its time. Each row of the matrix has a warp. */
final class MatrixVector {
    /** The neighbouring columns that a lane takes at a time. */
    private static final int RUN = 8;

    // A block of GGUF's format Q8_0 has a half, and then the signed bytes that it scales.
    private static final int WEIGHTS = 32;
    private static final int BLOCK_BYTES = Short.BYTES + WEIGHTS;
    private static final int LANES_PER_BLOCK = WEIGHTS / RUN;

    private MatrixVector() {}

    private static Half half(int input, long index) {
        return Half.of(random(input, index));
    }

    private static DeviceVector<Half> halves(Context gpu, int input, long n) {
        return DeviceRange.tabulate(gpu, n, i -> half(input, i)).toVector();
    }

    private static byte weight(long index) {
        return (byte) ((int) (random(2, index) * 256) - 128);
    }

    private static byte byteOfBlocks(long index) {
        long block = index / BLOCK_BYTES;
        int place = (int) (index % BLOCK_BYTES);
        return place < Short.BYTES
                ? (byte) (half(0, block).bits() >> (Byte.SIZE * place))
                : weight(block * WEIGHTS + place - Short.BYTES);
    }

    private static Grid warps(Context gpu, int count) {
        return Grid.blocks(count * gpu.device().warpSize() / BLOCK, BLOCK);
    }

    private static float warpSum(KernelThread t, float own) {
        float sum = own;
        for (int distance = t.warpSize() / 2; distance > 0; distance /= 2) sum += t.shuffleXor(sum, distance);
        return sum;
    }

    private static boolean isSum(float found, int columns, IntToDoubleFunction term) {
        double sum = IntStream.range(0, columns).mapToDouble(term).sum();
        double magnitude =
                IntStream.range(0, columns).mapToDouble(term).map(Math::abs).sum();
        return Math.abs(found - sum) <= 1e-5 * magnitude;
    }

    static void ofHalves(Context gpu, Cases cases, int rows, int columns) {
        try (DeviceVector<Half> all = halves(gpu, 0, (long) rows * columns);
                DeviceVector<Half> vector = halves(gpu, 1, columns);
                DeviceVector<Float> results = DeviceVector.allocate(gpu, float.class, rows)) {
            DevicePtr<Half> matrix = all.pointer();
            DevicePtr<Half> x = vector.pointer();
            DevicePtr<Float> out = results.pointer();
            KernelBody body = t -> {
                long row = t.globalIndex() / t.warpSize();
                DevicePtr<Half> weights = matrix.slice(row * columns, (row + 1) * columns);
                float sum = 0;
                for (int k = t.lane() * RUN; k < columns; k += t.warpSize() * RUN) {
                    for (int j = 0; j < RUN; j++)
                        sum = Math.fma(
                                weights.get(k + j).toFloat(), x.get(k + j).toFloat(), sum);
                }
                sum = warpSum(t, sum);
                if (t.lane() == 0) out.set(row, sum);
            };
            measure(gpu, cases, "matrix_vector_half", warps(gpu, rows), body, rows, row -> {
                IntToDoubleFunction term =
                        k -> (double) half(0, row * columns + k).toFloat()
                                * half(1, k).toFloat();
                require(isSum(results.get(row), columns, term), row);
            });
        }
    }

    static void ofBlocks(Context gpu, Cases cases, int rows, int columns) {
        int blocks = columns / WEIGHTS;
        try (DeviceVector<Byte> all = DeviceRange.tabulate(
                                gpu, (long) rows * blocks * BLOCK_BYTES, i -> byteOfBlocks(i))
                        .toVector();
                DeviceVector<Float> vector = Kernels.floats(gpu, 1, columns);
                DeviceVector<Float> results = DeviceVector.allocate(gpu, float.class, rows)) {
            DevicePtr<Byte> matrix = all.pointer();
            DevicePtr<Float> x = vector.pointer();
            DevicePtr<Float> out = results.pointer();
            KernelBody body = t -> {
                long row = t.globalIndex() / t.warpSize();
                DevicePtr<Byte> own = matrix.slice(row * blocks * BLOCK_BYTES, (row + 1) * blocks * BLOCK_BYTES);
                DevicePtr<Half> scales = own.as(Half.class);
                int first = t.lane() % LANES_PER_BLOCK * RUN;
                float sum = 0;
                for (int b = t.lane() / LANES_PER_BLOCK; b < blocks; b += t.warpSize() / LANES_PER_BLOCK) {
                    float dot = 0;
                    for (int j = 0; j < RUN; j++) {
                        byte weight = own.get(b * BLOCK_BYTES + Short.BYTES + first + j);
                        dot = Math.fma(weight, x.get(b * WEIGHTS + first + j), dot);
                    }
                    int scale = b * (BLOCK_BYTES / Short.BYTES);
                    sum = Math.fma(scales.get(scale).toFloat(), dot, sum);
                }
                sum = warpSum(t, sum);
                if (t.lane() == 0) out.set(row, sum);
            };
            measure(gpu, cases, "matrix_vector_q8", warps(gpu, rows), body, rows, row -> {
                IntToDoubleFunction term = k -> {
                    long i = row * columns + k;
                    return (double) half(0, i / WEIGHTS).toFloat() * weight(i) * random(1, k);
                };
                require(isSum(results.get(row), columns, term), row);
            });
        }
    }
}
