package dev.merapi.benchmarks;

import dev.merapi.algorithm.DeviceRange;
import dev.merapi.algorithm.DeviceVector;
import dev.merapi.kernel.DevicePtr;
import dev.merapi.kernel.KernelBody;
import dev.merapi.runtime.Context;
import dev.merapi.runtime.Grid;
import java.util.SplittableRandom;
import java.util.function.LongConsumer;

/**
 * Kernels as users write them, with bounds checks on. {@code cuda/kernels.cu} has the same code, inputs and grids. Each
 * side compares a sample of its results with the host's.
 */
public final class Kernels {
    static final int BLOCK = 256;
    private static final int TILE = 16;
    private static final int SAMPLES = 256;
    private static final float SOFTENING = 0.01f;
    private static final double RATE = 0.02;
    private static final double VOLATILITY = 0.3;

    record Body(float x, float y, float z, float mass) {}

    record Force(float x, float y, float z) {}

    record Prices(double call, double put) {}

    private Kernels() {}

    public static void main(String[] arguments) {
        Harness.run(arguments, (gpu, log2n, cases) -> {
            if (cases.wants("saxpy")) saxpy(gpu, cases, 1L << log2n);
            if (cases.wants("stencil")) stencil(gpu, cases, 1 << ((log2n + 1) / 2), 1 << (log2n / 2));
            if (cases.wants("matrix_product")) matrixProduct(gpu, cases, TILE << Math.max(0, log2n / 3 - 1));
            if (cases.wants("n_body")) nBody(gpu, cases, BLOCK << Math.max(0, log2n / 2 - 5));
            if (cases.wants("black_scholes")) blackScholes(gpu, cases, 1L << log2n);
            int rows = 1 << Math.max(3, log2n / 2);
            int columns = 1 << Math.max(5, (log2n + 1) / 2);
            if (cases.wants("matrix_vector_half")) MatrixVector.ofHalves(gpu, cases, rows, columns);
            if (cases.wants("matrix_vector_q8")) MatrixVector.ofBlocks(gpu, cases, rows, columns);
        });
    }

    /** Element {@code index} of input number {@code input}, in [0, 1). */
    static float random(int input, long index) {
        long z = (index * 4 + input + 1) * 0x9E3779B97F4A7C15L;
        z = (z ^ (z >>> 30)) * 0xBF58476D1CE4E5B9L;
        z = (z ^ (z >>> 27)) * 0x94D049BB133111EBL;
        return ((z ^ (z >>> 31)) >>> 40) * 0x1p-24f;
    }

    static DeviceVector<Float> floats(Context gpu, int input, long n) {
        return DeviceRange.tabulate(gpu, n, i -> random(input, i)).toVector();
    }

    private static DeviceVector<Double> doubles(Context gpu, int input, long n) {
        return DeviceRange.tabulate(gpu, n, i -> amount(input, i)).toVector();
    }

    private static double amount(int input, long index) {
        return 1 + 9.0 * random(input, index);
    }

    static void measure(Context gpu, Cases cases, String name, Grid grid, KernelBody body, long n, LongConsumer check) {
        cases.measure(name, () -> gpu.queue().launch(grid, body), () -> {
            check.accept(0);
            check.accept(n - 1);
            new SplittableRandom(1).longs(SAMPLES, 0, n).forEach(check);
        });
    }

    static void require(boolean right, long index) {
        if (!right) throw new IllegalStateException("the result at index " + index + " is wrong");
    }

    private static void saxpy(Context gpu, Cases cases, long n) {
        try (DeviceVector<Float> xs = floats(gpu, 0, n);
                DeviceVector<Float> ys = floats(gpu, 1, n);
                DeviceVector<Float> results = DeviceVector.allocate(gpu, float.class, n)) {
            DevicePtr<Float> x = xs.pointer();
            DevicePtr<Float> y = ys.pointer();
            DevicePtr<Float> out = results.pointer();
            KernelBody body = t -> {
                long i = t.globalIndex();
                out.set(i, 2.5f * x.get(i) + y.get(i));
            };
            measure(
                    gpu,
                    cases,
                    "saxpy",
                    Grid.of(n),
                    body,
                    n,
                    i -> require(results.get(i) == 2.5f * random(0, i) + random(1, i), i));
        }
    }

    private static void stencil(Context gpu, Cases cases, int width, int height) {
        int n = width * height;
        try (DeviceVector<Float> cells = floats(gpu, 0, n);
                DeviceVector<Float> results = DeviceVector.allocate(gpu, float.class, n)) {
            DevicePtr<Float> in = cells.pointer();
            DevicePtr<Float> out = results.pointer();
            KernelBody body = t -> {
                int x = (int) t.globalIndex();
                int y = (int) t.globalIndexY();
                if (x == 0 || y == 0 || x == width - 1 || y == height - 1) return;
                int i = y * width + x;
                out.set(i, 0.2f * (in.get(i) + in.get(i - 1) + in.get(i + 1) + in.get(i - width) + in.get(i + width)));
            };
            measure(gpu, cases, "stencil", Grid.of(width, height), body, n, i -> {
                boolean border = i % width == 0 || i < width || i % width == width - 1 || i >= n - width;
                float sum = random(0, i)
                        + random(0, i - 1)
                        + random(0, i + 1)
                        + random(0, i - width)
                        + random(0, i + width);
                require(results.get(i) == (border ? 0 : 0.2f * sum), i);
            });
        }
    }

    private static void matrixProduct(Context gpu, Cases cases, int side) {
        int n = side * side;
        try (DeviceVector<Float> left = floats(gpu, 0, n);
                DeviceVector<Float> right = floats(gpu, 1, n);
                DeviceVector<Float> results = DeviceVector.allocate(gpu, float.class, n)) {
            DevicePtr<Float> a = left.pointer();
            DevicePtr<Float> b = right.pointer();
            DevicePtr<Float> out = results.pointer();
            KernelBody body = t -> {
                DevicePtr<Float> tileA = t.shared(float.class, TILE * TILE);
                DevicePtr<Float> tileB = t.shared(float.class, TILE * TILE);
                int x = t.threadIndex();
                int y = t.threadIndexY();
                int column = (int) t.globalIndex();
                int row = (int) t.globalIndexY();
                float sum = 0;
                for (int start = 0; start < side; start += TILE) {
                    tileA.set(y * TILE + x, a.get(row * side + start + x));
                    tileB.set(y * TILE + x, b.get((start + y) * side + column));
                    t.barrier();
                    for (int k = 0; k < TILE; k++) sum += tileA.get(y * TILE + k) * tileB.get(k * TILE + x);
                    t.barrier();
                }
                out.set(row * side + column, sum);
            };
            measure(gpu, cases, "matrix_product", Grid.blocks(side / TILE, side / TILE, TILE, TILE), body, n, i -> {
                float sum = 0;
                for (long k = 0; k < side; k++) sum += random(0, i / side * side + k) * random(1, k * side + i % side);
                require(results.get(i) == sum, i);
            });
        }
    }

    private static Body body(long index) {
        return new Body(random(0, index), random(1, index), random(2, index), random(3, index));
    }

    private static Force attract(Force sum, Body self, Body other) {
        float dx = other.x() - self.x();
        float dy = other.y() - self.y();
        float dz = other.z() - self.z();
        float inverse = 1 / (float) Math.sqrt(dx * dx + dy * dy + dz * dz + SOFTENING);
        float scale = other.mass() * inverse * inverse * inverse;
        return new Force(sum.x() + dx * scale, sum.y() + dy * scale, sum.z() + dz * scale);
    }

    private static void nBody(Context gpu, Cases cases, int n) {
        try (DeviceVector<Body> all = DeviceRange.tabulate(gpu, n, i -> body(i)).toVector();
                DeviceVector<Force> results = DeviceVector.allocate(gpu, Force.class, n)) {
            DevicePtr<Body> bodies = all.pointer();
            DevicePtr<Force> out = results.pointer();
            KernelBody body = t -> {
                DevicePtr<Body> tile = t.shared(Body.class, BLOCK);
                Body self = bodies.get(t.globalIndex());
                Force sum = new Force(0, 0, 0);
                for (int start = 0; start < n; start += BLOCK) {
                    tile.set(t.threadIndex(), bodies.get(start + t.threadIndex()));
                    t.barrier();
                    for (int j = 0; j < BLOCK; j++) sum = attract(sum, self, tile.get(j));
                    t.barrier();
                }
                out.set(t.globalIndex(), sum);
            };
            measure(gpu, cases, "n_body", Grid.blocks(n / BLOCK, BLOCK), body, n, i -> {
                Force sum = new Force(0, 0, 0);
                for (int j = 0; j < n; j++) sum = attract(sum, body(i), body(j));
                require(results.get(i).equals(sum), i);
            });
        }
    }

    /** The normal distribution, by formula 26.2.17 of Abramowitz and Stegun. */
    private static double normal(double d) {
        double k = 1 / (1 + 0.2316419 * Math.abs(d));
        double series =
                k * (0.31938153 + k * (-0.356563782 + k * (1.781477937 + k * (-1.821255978 + k * 1.330274429))));
        double tail = 0.3989422804014327 * Math.exp(-0.5 * d * d) * series;
        return d > 0 ? 1 - tail : tail;
    }

    private static Prices price(double spot, double strike, double years) {
        double spread = VOLATILITY * Math.sqrt(years);
        double d1 = (Math.log(spot / strike) + (RATE + 0.5 * VOLATILITY * VOLATILITY) * years) / spread;
        double n1 = normal(d1);
        double n2 = normal(d1 - spread);
        double discounted = strike * Math.exp(-RATE * years);
        return new Prices(spot * n1 - discounted * n2, discounted * (1 - n2) - spot * (1 - n1));
    }

    private static void blackScholes(Context gpu, Cases cases, long n) {
        try (DeviceVector<Double> spots = doubles(gpu, 0, n);
                DeviceVector<Double> strikes = doubles(gpu, 1, n);
                DeviceVector<Double> terms = doubles(gpu, 2, n);
                DeviceVector<Double> calls = DeviceVector.allocate(gpu, double.class, n);
                DeviceVector<Double> puts = DeviceVector.allocate(gpu, double.class, n)) {
            DevicePtr<Double> spot = spots.pointer();
            DevicePtr<Double> strike = strikes.pointer();
            DevicePtr<Double> years = terms.pointer();
            DevicePtr<Double> call = calls.pointer();
            DevicePtr<Double> put = puts.pointer();
            KernelBody body = t -> {
                long i = t.globalIndex();
                Prices prices = price(spot.get(i), strike.get(i), years.get(i));
                call.set(i, prices.call());
                put.set(i, prices.put());
            };
            measure(gpu, cases, "black_scholes", Grid.of(n), body, n, i -> {
                Prices prices = price(amount(0, i), amount(1, i), amount(2, i));
                require(Math.abs(calls.get(i) - prices.call()) + Math.abs(puts.get(i) - prices.put()) < 1e-12, i);
            });
        }
    }
}
