package dev.merapi.testing;

import dev.merapi.algorithm.DeviceRange;
import dev.merapi.algorithm.DeviceVector;
import dev.merapi.algorithm.Histograms;
import dev.merapi.algorithm.Keyed;
import dev.merapi.algorithm.Multisets;
import dev.merapi.algorithm.Segments;
import dev.merapi.array.DeviceArray;
import dev.merapi.array.Matrices;
import dev.merapi.kernel.DeviceBinaryOperator;
import dev.merapi.kernel.DeviceComparator;
import dev.merapi.kernel.DeviceFunction;
import dev.merapi.kernel.DevicePredicate;
import dev.merapi.kernel.Half;
import dev.merapi.runtime.Context;

/** A call for each of the library's tiled kernels, to be made on a {@link PaperCard}. */
public final class TiledCalls {
    /** Enough for whole tiles. */
    private static final int SIZE = 1 << 22;

    private static final int SIDE = 2048;

    /** An element of 24 bytes. */
    public record Wide(long key, double weight, int count, float share) {
        Wide plus(Wide other) {
            return new Wide(key ^ other.key, weight + other.weight, count + other.count, share + other.share);
        }
    }

    private TiledCalls() {}

    public static void ofInts(Context gpu) {
        primitives(gpu, int.class, Integer::sum, x -> x);
    }

    /** Each of whose lambdas may throw. */
    public static void ofFaultingInts(Context gpu) {
        primitives(gpu, int.class, Math::addExact, x -> 1000 / x);
    }

    public static void ofOtherTypes(Context gpu) {
        primitives(gpu, byte.class, (a, b) -> (byte) (a + b), x -> x);
        primitives(gpu, long.class, Long::sum, x -> x);
        primitives(gpu, double.class, Double::sum, x -> x);
        ofRecords(gpu);
    }

    public static void ofRecords(Context gpu) {
        primitives(gpu, Wide.class, Wide::plus, Wide::key);
    }

    private static <T, K extends Comparable<K>> void primitives(
            Context gpu, Class<T> type, DeviceBinaryOperator<T> op, DeviceFunction<T, K> key) {
        DeviceComparator<T> order = (a, b) -> key.apply(a).compareTo(key.apply(b));
        DevicePredicate<T> test = x -> key.apply(x).hashCode() > 0;
        try (DeviceVector<T> in = DeviceVector.allocate(gpu, type, SIZE);
                DeviceVector<T> out = DeviceVector.allocate(gpu, type, SIZE);
                DeviceVector<Integer> keys = DeviceVector.allocate(gpu, int.class, SIZE);
                DeviceVector<Integer> firsts = keys.toVector()) {
            DeviceRange<T> half = in.slice(0, SIZE / 2);
            in.zip(out, (a, b) -> op.apply(b, a)).copyTo(out);
            in.reduce(in.get(0), op);
            in.inclusiveScan(op, out);
            in.exclusiveScan(in.get(0), op, out);
            in.filter(test).compactTo(out);
            Keyed.reduceRuns(keys, in, op, firsts, out);
            out.sortBy(key);
            Keyed.sort(keys, out);
            out.sort(order);
            Multisets.union(half, half, order).close();
            DeviceRange<Long> offsets = DeviceRange.counting(gpu, 0, SIDE, SIDE + 1);
            Segments.reduce(in, offsets, in.get(0), op).close();
            Segments.sort(out, offsets, order);
            in.groupBy(x -> key.apply(x).hashCode(), x -> x, op).close();
            DeviceArray<T> sheet = DeviceArray.of(in, SIDE, SIDE);
            sheet.transposed().copyTo(DeviceArray.of(out, SIDE, SIDE));
            for (int axis = 0; axis < 2; axis++)
                sheet.reduce(axis, in.get(0), op).copyTo(DeviceArray.of(out.slice(0, SIDE), SIDE));
        }
    }

    /** Those that take no elements of the user's. */
    public static void ofNumbers(Context gpu) {
        try (DeviceVector<Float> floats = DeviceVector.allocate(gpu, float.class, SIZE);
                DeviceVector<Long> bins = DeviceVector.allocate(gpu, long.class, 256)) {
            Histograms.even(floats, 0f, 1f, bins);
        }
        multiply(gpu, float.class, float.class);
        multiply(gpu, double.class, double.class);
        multiply(gpu, Half.class, float.class);
    }

    private static <T, A> void multiply(Context gpu, Class<T> type, Class<A> sum) {
        try (DeviceVector<T> factor = DeviceVector.allocate(gpu, type, SIZE);
                DeviceVector<A> product = DeviceVector.allocate(gpu, sum, SIZE)) {
            DeviceArray<T> matrix = DeviceArray.of(factor, SIDE, SIDE);
            Matrices.multiply(matrix, matrix, sum).copyTo(DeviceArray.of(product, SIDE, SIDE));
        }
    }
}
