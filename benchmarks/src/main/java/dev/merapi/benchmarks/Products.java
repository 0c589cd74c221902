package dev.merapi.benchmarks;

import dev.merapi.algorithm.DeviceRange;
import dev.merapi.algorithm.DeviceVector;
import dev.merapi.array.DeviceArray;
import dev.merapi.array.Matrices;
import dev.merapi.kernel.BFloat16;
import dev.merapi.kernel.DeviceFunction;
import dev.merapi.kernel.Half;
import dev.merapi.kernel.KernelMath;
import dev.merapi.runtime.Context;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongToDoubleFunction;
import java.util.function.ToDoubleFunction;
import java.util.stream.LongStream;

/**
 * Matrix products beside cuBLAS's. A case such as {@code f16/nt/16x4096x8192} names its kind, whether each factor is stored
 * transposed, and m, n and k; a fourth number is a batch. The size on the command line has no effect.
 */
public final class Products {
    /** {@code products.cu} has the same list. */
    private static final String CASES = """
            f16/nn/4096x4096x4096 f16/nt/4096x4096x4096 f16/tn/4096x4096x4096 bf16/nn/4096x4096x4096
            f16/nn/8192x8192x8192 f16/nt/8192x8192x8192 bf16/nn/8192x8192x8192
            f32/nn/4096x4096x4096 f32/nt/4096x4096x4096 f64/nn/4096x4096x4096 i8/nt/4096x4096x4096
            f16/nn/1024x1024x1024 f32/nn/1024x1024x1024 f64/nn/1024x1024x1024 i8/nt/1024x1024x1024
            f16/nn/4095x4095x4095 f32/nn/4095x4095x4095 f64/nn/4095x4095x4095
            f16/nt/1x8192x8192 f16/nn/1x8192x8192 f32/nt/1x8192x8192
            f16/nt/16x8192x8192 f16/nn/16x8192x8192 f32/nt/16x8192x8192 i8/nt/16x8192x8192
            f16/nt/128x8192x8192 f16/nt/512x512x64x256 f32/tn/64x64x1048576
            gelu/nt/4096x4096x4096 q8/nt/1x8192x8192 q8/nt/16x8192x8192 q8/nt/4096x4096x4096""";

    /** So many neighbouring weights share a scale. */
    private static final int GROUP = 32;

    private static final int SAMPLES = 24;

    /** A case whose inputs are on the device. */
    record Prepared(Runnable call, Runnable check) {}

    private final Context gpu;
    private final List<DeviceVector<?>> vectors = new ArrayList<>();
    private final String kind;
    private final boolean leftTurned;
    private final boolean rightTurned;
    private final long m;
    private final long n;
    private final long k;
    private final long batch;

    Products(Context gpu, String name) {
        String[] parts = name.split("[/x]", -1);
        this.gpu = gpu;
        kind = parts[0];
        leftTurned = parts[1].charAt(0) == 't';
        rightTurned = parts[1].charAt(1) == 't';
        m = Long.parseLong(parts[2]);
        n = Long.parseLong(parts[3]);
        k = Long.parseLong(parts[4]);
        batch = parts.length > 5 ? Long.parseLong(parts[5]) : 1;
    }

    /** Runs the cases; {@code --help} lists the options. */
    public static void main(String[] arguments) {
        Harness.run(arguments, (gpu, _, cases) -> {
            for (String name : CASES.split("\\s+", -1)) {
                if (!cases.wants(name)) continue;
                Products inputs = new Products(gpu, name);
                cases.attempt(name, () -> {
                    Prepared prepared = inputs.prepare();
                    cases.measure(name, prepared.call, prepared.check);
                });
                inputs.free();
            }
        });
    }

    /** From -1 to 1, as in the baseline. */
    static float random(int input, long index) {
        return (Input.mix(index + ((long) input << 40)) >>> 40) * 0x1p-23f - 1;
    }

    private static byte toByte(float x) {
        return (byte) (x * 127);
    }

    private static float gelu(float x) {
        return 0.5f * x * (1 + KernelMath.erf(x * 0.70710677f));
    }

    Prepared prepare() {
        return switch (kind) {
            case "f16" -> plain(Half::of, Half::toFloat, float.class, Half::of, Half::toFloat, 0x1p-10);
            case "bf16" -> plain(BFloat16::of, BFloat16::toFloat, float.class, BFloat16::of, BFloat16::toFloat, 0x1p-7);
            case "f32" -> plain(x -> x, x -> x, float.class, x -> x, x -> x, 0x1p-16);
            case "f64" -> plain(x -> (double) x, x -> x, double.class, x -> x, x -> x, 0x1p-40);
            case "i8" -> plain(Products::toByte, x -> x, int.class, x -> x, x -> x, 0);
            case "gelu" -> layer();
            default -> quantised();
        };
    }

    void free() {
        vectors.forEach(DeviceVector::close);
    }

    private <T> DeviceArray<T> array(int input, DeviceFunction<Float, T> element, long... shape) {
        long size = LongStream.of(shape).reduce(1, Math::multiplyExact);
        DeviceVector<T> vector = DeviceRange.tabulate(gpu, size, i -> element.apply(random(input, i)))
                .toVector();
        vectors.add(vector);
        return DeviceArray.of(vector, shape);
    }

    private <T> DeviceArray<T> factor(
            int input, DeviceFunction<Float, T> element, boolean turned, long rows, long columns) {
        return turned
                ? array(input, element, batch, columns, rows).transposed()
                : array(input, element, batch, rows, columns);
    }

    private <T, A, R> Prepared plain(
            DeviceFunction<Float, T> element,
            ToDoubleFunction<T> value,
            Class<A> accumulator,
            DeviceFunction<A, R> narrow,
            ToDoubleFunction<R> result,
            double tolerance) {
        DeviceArray<T> a = factor(0, element, leftTurned, m, k);
        DeviceArray<T> b = factor(1, element, rightTurned, k, n);
        DeviceVector<R> out =
                Matrices.multiply(a, b, accumulator).map(narrow).flat().toVector();
        vectors.add(out);
        DeviceArray<R> c = DeviceArray.of(out, batch, m, n);
        LongToDoubleFunction left = i -> value.applyAsDouble(element.apply(random(0, i)));
        LongToDoubleFunction right = i -> value.applyAsDouble(element.apply(random(1, i)));
        return new Prepared(
                () -> Matrices.multiply(a, b, accumulator).map(narrow).copyTo(c),
                () -> check(i -> result.applyAsDouble(out.get(i)), i -> dot(i, left, right), tolerance));
    }

    private static double half(int input, long index) {
        return Half.of(random(input, index)).toFloat();
    }

    private Prepared layer() {
        DeviceArray<Half> x = array(0, Half::of, m, k);
        DeviceArray<Half> weights = array(1, Half::of, n, k);
        DeviceArray<Float> bias = array(2, b -> b, n);
        DeviceArray<Half> y = array(3, Half::of, m, n);
        return new Prepared(
                () -> Matrices.multiply(x, weights.transposed(), float.class)
                        .zip(bias, (sum, b) -> Half.of(gelu(sum + b)))
                        .copyTo(y),
                () -> check(
                        i -> y.flat().get(i).toFloat(),
                        i -> gelu((float) dot(i, j -> half(0, j), j -> half(1, j)) + random(2, i % n)),
                        0x1p-10));
    }

    private Prepared quantised() {
        DeviceArray<Half> x = array(0, Half::of, m, k);
        DeviceArray<Byte> weights = array(1, Products::toByte, n, k / GROUP, GROUP);
        DeviceArray<Half> scales = array(2, s -> Half.of(s / 127), n, k / GROUP, 1);
        DeviceArray<Half> y = array(3, Half::of, m, n);
        LongToDoubleFunction weight = j -> Half.of(toByte(random(1, j))
                        * Half.of(random(2, j / GROUP) / 127).toFloat())
                .toFloat();
        return new Prepared(
                () -> {
                    DeviceArray<Half> w = weights.zip(scales, (q, s) -> Half.of(q * s.toFloat()))
                            .reshaped(n, k);
                    Matrices.multiply(x, w.transposed(), float.class)
                            .map(Half::of)
                            .copyTo(y);
                },
                () -> check(i -> y.flat().get(i).toFloat(), i -> dot(i, j -> half(0, j), weight), 0x1p-10));
    }

    /** One element of the product, from the factors' elements by their places in memory. */
    private double dot(long index, LongToDoubleFunction left, LongToDoubleFunction right) {
        long sheet = index / (m * n);
        long row = index / n % m;
        long column = index % n;
        double sum = 0;
        for (long j = 0; j < k; j++) {
            sum += left.applyAsDouble(sheet * m * k + (leftTurned ? j * m + row : row * k + j))
                    * right.applyAsDouble(sheet * k * n + (rightTurned ? column * k + j : j * n + column));
        }
        return sum;
    }

    /** The tolerance is relative to the result, or to the size of a typical one. */
    private void check(LongToDoubleFunction found, LongToDoubleFunction expected, double tolerance) {
        long size = batch * m * n;
        for (int sample = 0; sample < SAMPLES; sample++) {
            long index = sample == 0 ? size - 1 : Math.floorMod(Input.mix(sample), size);
            double right = expected.applyAsDouble(index);
            double got = found.applyAsDouble(index);
            if (!(Math.abs(got - right) <= tolerance * Math.max(Math.abs(right), Math.sqrt((double) k) / 3)))
                throw new IllegalStateException("element " + index + " is " + got + ", and should be " + right);
        }
    }
}
