package dev.merapi.algorithm;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertIterableEquals;

import dev.merapi.internal.driver.DeviceInfo;
import dev.merapi.internal.kernel.element.ElementType;
import dev.merapi.internal.primitive.portable.PortableTuning;
import dev.merapi.internal.primitive.tuned.TunedPrimitives;
import dev.merapi.internal.runtime.RuntimeContext;
import dev.merapi.kernel.DeviceFunction;
import dev.merapi.runtime.Context;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.SplittableRandom;
import java.util.TreeSet;
import java.util.function.BiPredicate;
import java.util.function.BinaryOperator;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The sizes and data that the tests try, and the plain Java that they compare with. */
final class Cases {
    /** The simulator is too slow to try every size for every type. */
    private static final List<Sample<?>> SIMULATED_IN_FULL = List.of(Sample.BYTE, Sample.INT, Sample.PADDED);

    private Cases() {}

    /** The simulator has a thread for each of a kernel's, so it gets small inputs. Its tiles are small too. */
    static boolean isSimulated(Context context) {
        return RuntimeContext.of(context).info().has(DeviceInfo.Trait.SIMULATED);
    }

    static boolean isTuned(Context context) {
        return TunedPrimitives.suits(RuntimeContext.of(context).info());
    }

    /** A size that crosses several tiles or chunks, and fills no whole number of them. */
    static int large(Context context) {
        return isSimulated(context) ? 2_500 : 70_001;
    }

    /** 0, 1, the sizes around each boundary between tiles or chunks, and a large one. */
    static List<Integer> sizes(Context context, Sample<?> sample) {
        if (isSimulated(context) && !SIMULATED_IN_FULL.contains(sample)) return List.of(0, 1, 130);
        return sizes(context, ElementType.of(sample.type()));
    }

    static List<Integer> sizes(Context context, ElementType<?> type) {
        TreeSet<Integer> sizes = new TreeSet<>(List.of(0, 1, 2, large(context)));
        for (int boundary : boundaries(RuntimeContext.of(context).info(), type)) {
            sizes.addAll(List.of(boundary - 1, boundary, boundary + 1));
        }
        return List.copyOf(sizes);
    }

    /** Fewer sizes, for what is composed of primitives that get all of them. */
    static List<Integer> fewSizes(Context context) {
        return List.of(0, 1, 130, large(context));
    }

    private static int[] boundaries(DeviceInfo device, ElementType<?> type) {
        if (TunedPrimitives.suits(device)) return TunedPrimitives.tileSizes(device, type);
        PortableTuning tuning = PortableTuning.of(device);
        return new int[] {tuning.insertionRun(), tuning.minChunk(), tuning.sortChunkBytes() / type.bytes()};
    }

    static int[] ints(int size, IntUnaryOperator byIndex) {
        return IntStream.range(0, size).map(byIndex).toArray();
    }

    static int[] random(int size, int bound) {
        return new SplittableRandom(size + 31L * bound).ints(size, 0, bound).toArray();
    }

    /** Keys that are random, all equal, sorted, sorted backwards, and nearly all of a few values. */
    static List<int[]> keyPatterns(int size) {
        SplittableRandom random = new SplittableRandom(size);
        return List.of(
                random.ints(size).toArray(),
                ints(size, _ -> -7),
                ints(size, i -> i / 3 - size / 6),
                ints(size, i -> size - i),
                ints(
                        size,
                        _ -> random.nextInt(50) == 0
                                ? random.nextInt()
                                : Long.numberOfTrailingZeros(random.nextLong())));
    }

    /** Keys in runs that are of one element, short, longer than a tile, and one for all. */
    static List<int[]> runPatterns(int size) {
        return List.of(ints(size, i -> i), random(size, 2), ints(size, i -> i / 1100 % 2), new int[size]);
    }

    static List<Integer> boxed(int[] values) {
        return Arrays.stream(values).boxed().toList();
    }

    static <T> List<T> inclusiveScan(List<T> values, BinaryOperator<T> op) {
        List<T> sums = new ArrayList<>();
        for (T value : values) sums.add(sums.isEmpty() ? value : op.apply(sums.getLast(), value));
        return sums;
    }

    static <T> List<T> exclusiveScan(List<T> values, T initial, BinaryOperator<T> op) {
        return inclusiveScan(Stream.concat(Stream.of(initial), values.stream()).toList(), op)
                .subList(0, values.size());
    }

    /** The values of each run of equal keys. */
    static <K, V> List<List<V>> runs(List<K> keys, List<V> values) {
        return runs(keys, values, Object::equals);
    }

    static <K, V> List<List<V>> runs(List<K> keys, List<V> values, BiPredicate<K, K> equal) {
        List<List<V>> runs = new ArrayList<>();
        for (int i = 0; i < keys.size(); i++) {
            if (i == 0 || !equal.test(keys.get(i - 1), keys.get(i))) runs.add(new ArrayList<>());
            runs.getLast().add(values.get(i));
        }
        return runs;
    }

    /** A multiset operation, by the sequential walk that C++'s library specifies. The flags say what it keeps. */
    static <T> List<T> walk(
            List<T> left, List<T> right, Comparator<T> by, boolean onlyLeft, boolean both, boolean onlyRight) {
        List<T> result = new ArrayList<>();
        int i = 0;
        int j = 0;
        while (i < left.size() || j < right.size()) {
            int order = i == left.size() ? 1 : j == right.size() ? -1 : by.compare(left.get(i), right.get(j));
            if (order < 0 ? onlyLeft : order == 0 && both) result.add(left.get(i));
            if (order > 0 && onlyRight) result.add(right.get(j));
            if (order <= 0) i++;
            if (order >= 0) j++;
        }
        return result;
    }

    /** Compares, and names the first difference instead of printing both lists. */
    static <T> void assertHolds(List<? extends T> expected, DeviceStream<T> stream, String what) {
        assertIterableEquals(expected, stream.toList(), what);
    }

    /** A difference from the JVM's own result names its input. */
    static <T, R> void assertMapsAsOnTheJvm(
            Context context, Class<T> type, List<T> inputs, DeviceFunction<T, R> function) {
        try (DeviceVector<T> vector = DeviceVector.of(context, type, inputs)) {
            List<R> results = vector.map(function).toList();
            for (int i = 0; i < inputs.size(); i++)
                assertEquals(function.apply(inputs.get(i)), results.get(i), inputs.get(i)::toString);
        }
    }

    /** As {@link #assertHolds}, for a result that is then closed. */
    static <T> void assertGives(List<? extends T> expected, DeviceVector<T> result, String what) {
        try (result) {
            assertHolds(expected, result, what);
        }
    }
}
