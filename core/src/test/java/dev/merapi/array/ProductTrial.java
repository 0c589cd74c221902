package dev.merapi.array;

import static org.junit.jupiter.api.Assertions.fail;

import dev.merapi.kernel.BFloat16;
import dev.merapi.kernel.DeviceFunction;
import dev.merapi.kernel.Half;
import dev.merapi.runtime.Context;
import java.util.List;
import java.util.function.ToDoubleFunction;
import java.util.random.RandomGenerator;

/**
 * Products of one pair of types, compared with the same in doubles.
 *
 * @param element makes a factor of a float from -1 to 1
 * @param unit the Javadoc's bound, for each term and relative to the sum of their sizes
 */
record ProductTrial<T, A extends Number>(
        DeviceFunction<Float, T> element, ToDoubleFunction<T> value, Class<A> accumulator, double unit) {
    static final ProductTrial<Half, Float> HALVES = new ProductTrial<>(Half::of, Half::toFloat, float.class, 0x1p-22);
    static final ProductTrial<BFloat16, Float> BFLOATS =
            new ProductTrial<>(BFloat16::of, BFloat16::toFloat, float.class, 0x1p-22);
    static final ProductTrial<Byte, Integer> BYTES =
            new ProductTrial<>(x -> (byte) Math.round(x * 127.9f - 0.5f), x -> x, int.class, 0);
    static final ProductTrial<Float, Float> FLOATS = new ProductTrial<>(x -> x, x -> x, float.class, 0x1p-22);
    static final ProductTrial<Double, Double> DOUBLES = new ProductTrial<>(x -> x / 3d, x -> x, double.class, 0x1p-51);

    /** A result with more terms in all is checked at its edges, and at some other places. */
    private static final long MOST_TERMS = 20_000_000;

    /**
     * How a factor is stored.
     *
     * @param margin the elements before each stored row. All around the factor lie NaNs
     * @param lazy whether the floats are stored, and become factors in the product's kernel
     */
    record Lie(boolean turned, int margin, boolean lazy) {
        static final Lie PLAIN = new Lie(false, 0, false);
        static final Lie TURNED = new Lie(true, 0, false);

        static Lie any(RandomGenerator random) {
            return new Lie(random.nextBoolean(), new int[] {0, 16, 4, 1}[random.nextInt(4)], random.nextInt(3) == 0);
        }
    }

    private static float random(int seed, long index) {
        long mixed = (index * 4 + seed + 1) * 0x9E3779B97F4A7C15L;
        return (((mixed ^ (mixed >>> 31)) * 0xBF58476D1CE4E5B9L) >>> 40) * 0x1p-23f - 1;
    }

    private DeviceArray<T> factor(
            Context context, Trash trash, int seed, Lie lie, long sheets, long rows, long columns) {
        boolean turned = lie.turned;
        long lines = turned ? columns : rows;
        long length = turned ? rows : columns;
        long margin = lie.margin;
        long stride = length + 2 * margin;
        DeviceArray<Float> floats = trash.tabulate(
                context,
                i -> {
                    long along = i % stride - margin;
                    long line = i / stride % lines;
                    long place = turned ? along * columns + line : line * columns + along;
                    return along < 0 || along >= length
                            ? Float.NaN
                            : random(seed, i / stride / lines * rows * columns + place);
                },
                sheets,
                lines,
                stride);
        DeviceArray<T> all = floats.map(element);
        if (!lie.lazy) all = DeviceArray.of(trash.add(all.flat().toVector()), all.shape());
        DeviceArray<T> inner = all.slice(2, margin, margin + length);
        return turned ? inner.transposed() : inner;
    }

    void check(Context context, long sheets, int m, int n, int k, Lie left, Lie right) {
        try (Trash trash = new Trash()) {
            DeviceArray<A> product = Matrices.multiply(
                    factor(context, trash, 0, left, sheets, m, k),
                    factor(context, trash, 1, right, sheets, k, n),
                    accumulator);
            List<A> found = product.flat().toList();
            String name = "%s, %d x [%d, %d, %d], %s, %s"
                    .formatted(element.apply(0f).getClass(), sheets, m, n, k, left, right);
            long step = Math.max(1, sheets * m * n * k / MOST_TERMS) | 1;
            for (long i = found.size() - 1L; i >= 0; i -= step)
                compare(found.get((int) i).doubleValue(), i, m, n, k, name);
            if (!context.device().id().startsWith("sim")
                    && !found.equals(product.flat().toList())) fail(name + " does not repeat");
        }
    }

    private void compare(double found, long index, long m, long n, long k, String name) {
        double sum = 0;
        double size = 0;
        for (long j = 0; j < k; j++) {
            double term = value.applyAsDouble(element.apply(random(0, index / n * k + j)))
                    * value.applyAsDouble(element.apply(random(1, (index / (m * n) * k + j) * n + index % n)));
            sum += term;
            size += Math.abs(term);
        }
        // The bound grows with k, and would then hide a missing term. Random errors grow with its root.
        double bound = Math.min((double) k, 8 * Math.sqrt((double) k)) * unit * size;
        if (!(Math.abs(found - sum) <= bound)) fail(name + ": element " + index + " is " + found + ", and not " + sum);
    }
}
