package dev.merapi.benchmarks;

import dev.merapi.algorithm.DeviceRange;
import dev.merapi.algorithm.DeviceVector;
import dev.merapi.runtime.Context;
import dev.merapi.runtime.Grid;
import dev.merapi.runtime.Kernel;
import dev.merapi.runtime.Program;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Objects;

/**
 * A tiled matrix product from SPIR-V: {@code matmul.cl} of the core's tests, as clang builds it at two levels.
 * {@code cuda/spirv.cu} has the same code, inputs and grid. The size is that of one matrix.
 */
public final class Spirv {
    private static final int TILE = 16;
    private static final int SAMPLES = 256;

    private Spirv() {}

    public static void main(String[] arguments) {
        Harness.run(arguments, (gpu, log2n, cases) -> {
            for (String level : List.of("O2", "O0")) {
                if (cases.wants("matrix_product_" + level))
                    matrixProduct(gpu, cases, level, Math.max(TILE, 1 << (log2n / 2)));
            }
        });
    }

    /** Small whole numbers, so that every sum is exact. */
    private static float element(int input, long index) {
        return (float) (((index * 2 + input) * 0x9E3779B97F4A7C15L) >>> 61) - 4;
    }

    private static void matrixProduct(Context gpu, Cases cases, String level, int side) {
        long n = (long) side * side;
        try (Program program = gpu.loadProgram(module(level));
                DeviceVector<Float> a =
                        DeviceRange.tabulate(gpu, n, i -> element(0, i)).toVector();
                DeviceVector<Float> b =
                        DeviceRange.tabulate(gpu, n, i -> element(1, i)).toVector();
                DeviceVector<Float> c = DeviceVector.allocate(gpu, float.class, n)) {
            Kernel kernel = program.kernel("matmul")
                    .withArgument(0, a.pointer())
                    .withArgument(1, b.pointer())
                    .withArgument(2, c.pointer())
                    .withArgument(3, side);
            Grid grid = Grid.blocks(side / TILE, side / TILE, TILE, TILE);
            cases.measure("matrix_product_" + level, () -> gpu.queue().launch(grid, kernel), () -> {
                for (long sample = 0; sample < SAMPLES; sample++) {
                    long i = sample * 1_000_003 % n;
                    float sum = 0;
                    for (long k = 0; k < side; k++)
                        sum += element(0, i / side * side + k) * element(1, k * side + i % side);
                    if (c.get(i) != sum) throw new IllegalStateException("element " + i + " is wrong");
                }
            });
        }
    }

    private static byte[] module(String level) {
        try (InputStream in = Objects.requireNonNull(Spirv.class.getResourceAsStream("matmul-" + level + ".spv"))) {
            return in.readAllBytes();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
