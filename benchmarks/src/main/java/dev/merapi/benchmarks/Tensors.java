package dev.merapi.benchmarks;

import dev.merapi.algorithm.DeviceRange;
import dev.merapi.algorithm.DeviceSpan;
import dev.merapi.algorithm.DeviceVector;
import dev.merapi.array.DeviceArray;
import dev.merapi.kernel.Half;
import java.util.function.LongPredicate;
import java.util.stream.LongStream;

/** Reductions along an axis, transposes and broadcasts beside PyTorch's. The matrices are about square. */
public final class Tensors {
    private static final int SAMPLES = 16;

    private Tensors() {}

    /** Runs the cases; {@code --help} lists the options. */
    public static void main(String[] arguments) {
        Harness.run(arguments, (gpu, log2n, cases) -> {
            long size = 1L << log2n;
            long side = 1L << (log2n / 2);
            try (DeviceVector<Float> in = DeviceRange.tabulate(gpu, size, i -> Products.random(0, i))
                            .toVector();
                    DeviceVector<Half> halves = in.map(Half::of).toVector();
                    DeviceVector<Float> out = DeviceVector.allocate(gpu, float.class, size);
                    DeviceVector<Half> narrow = DeviceVector.allocate(gpu, Half.class, size)) {
                for (int axis = 0; axis < 2; axis++) {
                    sum(cases, "square", in, out, size / side, side, axis);
                    if (side < 4) continue;
                    sum(cases, "odd", in, out, size / side - 1, side - 1, axis);
                    sum(cases, "narrow", in, out, size / 16, 16, axis);
                }
                transpose(cases, "transpose_f32", in, out, side);
                transpose(cases, "transpose_f16", halves, narrow, side);
                DeviceArray<Float> x = DeviceArray.of(in, size / side, side);
                DeviceArray<Float> row = DeviceArray.of(in.slice(0, side), side);
                DeviceArray<Float> y = DeviceArray.of(out, size / side, side);
                cases.measure(
                        "add_row",
                        () -> x.zip(row, Float::sum).copyTo(y),
                        () -> check(size, i -> out.get(i) == Products.random(0, i) + Products.random(0, i % side)));
            }
        });
    }

    private static void sum(
            Cases cases, String name, DeviceSpan<Float> in, DeviceSpan<Float> out, long rows, long columns, int axis) {
        DeviceArray<Float> x = DeviceArray.of(in.slice(0, rows * columns), rows, columns);
        long count = axis == 0 ? columns : rows;
        long length = rows * columns / count;
        DeviceArray<Float> sums = DeviceArray.of(out.slice(0, count), count);
        cases.measure(
                "sum_" + name + "/axis" + axis,
                () -> x.reduce(axis, 0f, Float::sum).copyTo(sums),
                () -> check(count, i -> {
                    double exact = LongStream.range(0, length)
                            .mapToDouble(j -> Products.random(0, axis == 0 ? j * columns + i : i * columns + j))
                            .sum();
                    return Math.abs(sums.get(i) - exact) <= 1e-5 * Math.sqrt((double) length);
                }));
    }

    private static <T> void transpose(Cases cases, String name, DeviceSpan<T> in, DeviceSpan<T> out, long columns) {
        long rows = in.size() / columns;
        DeviceArray<T> x = DeviceArray.of(in, rows, columns);
        DeviceArray<T> y = DeviceArray.of(out, columns, rows);
        cases.measure(
                name,
                () -> x.transposed().copyTo(y),
                () -> check(in.size(), i -> out.get(i).equals(in.get(i % rows * columns + i / rows))));
    }

    private static void check(long size, LongPredicate isRight) {
        for (int sample = 0; sample < SAMPLES; sample++) {
            long index = sample == 0 ? size - 1 : Math.floorMod(Input.mix(sample), size);
            if (!isRight.test(index)) throw new IllegalStateException("element " + index + " is wrong");
        }
    }
}
