package dev.merapi.array;

import static dev.merapi.testing.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.merapi.algorithm.DeviceRange;
import dev.merapi.algorithm.DeviceVector;
import dev.merapi.error.ErrorCode;
import dev.merapi.internal.runtime.device.Counters;
import dev.merapi.kernel.Half;
import dev.merapi.runtime.Context;
import dev.merapi.runtime.Graph;
import dev.merapi.runtime.MemoryKind;
import dev.merapi.testing.Features;
import dev.merapi.testing.OnEveryDevice;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** What products do beyond their sums: shapes, types, fusion and faults. All numbers are small and whole, so every sum is exact. */
class ProductTest {
    private static final int M = 150;
    private static final int N = 80;
    private static final int K = 96;

    private final SplittableRandom random = new SplittableRandom(20);

    private static int entry(long index) {
        return (int) ((index * 7919 + (index >> 6)) % 7) - 3;
    }

    private static DeviceArray<Half> halves(Context context, Trash trash, long... shape) {
        return trash.tabulate(context, i -> Half.of(entry(i)), shape);
    }

    /** Of {@code [M, K]} and the transpose of {@code [N, K]}. */
    private static float dot(int index) {
        return IntStream.range(0, K)
                .map(k -> entry(index / N * K + k) * entry(index % N * K + k))
                .sum();
    }

    private static List<Float> list(int size, IntFunction<Float> element) {
        return IntStream.range(0, size).mapToObj(element).toList();
    }

    private static void assertOneKernel(Context context, Runnable call) {
        Counters cost = Trash.cost(context, call);
        assertEquals(1, cost.launches());
        // A processor's cores have their tiles in scratch, where a GPU's blocks have shared memory.
        boolean cores = !context.device().isGpu() && !context.device().id().startsWith("sim");
        assertTrue(cost.scratchBytes() <= (cores ? (long) context.device().units() << 20 : 0), cost.toString());
    }

    @OnEveryDevice
    void lambdasBeforeAndAfterRunInItsOneKernel(Context context) {
        try (Trash trash = new Trash()) {
            DeviceArray<Half> x = halves(context, trash, M, K);
            DeviceArray<Byte> packed =
                    trash.tabulate(context, i -> (byte) (entry(i) * (1 + i / 32 % 2)), N, K / 32, 32);
            DeviceArray<Float> scales = trash.tabulate(context, i -> 1f / (1 + i % 2), N, K / 32, 1);
            DeviceArray<Half> weights =
                    packed.zip(scales, (q, s) -> Half.of(q * s)).reshaped(N, K);
            DeviceArray<Float> bias = trash.tabulate(context, i -> (float) i, N);
            for (int rows : new int[] {M, 16, 1}) {
                DeviceArray<Float> y = trash.tabulate(context, i -> (float) i, rows, N);
                assertOneKernel(
                        context,
                        () -> Matrices.multiply(x.slice(0, 0, rows), weights.transposed(), float.class)
                                .zip(bias, (sum, b) -> Math.max(0, sum + b))
                                .zip(y, (value, old) -> value - 2 * old)
                                .copyTo(y));
                assertEquals(
                        list(rows * N, i -> Math.max(0, dot(i) + i % N) - 2 * i),
                        y.flat().toList());
            }
        }
    }

    @OnEveryDevice
    void aPermutedResultStillTakesOneKernel(Context context) {
        try (Trash trash = new Trash()) {
            DeviceArray<Float> product = Matrices.multiply(
                    halves(context, trash, M, K), halves(context, trash, N, K).transposed(), float.class);
            DeviceArray<Float> turned = trash.zeros(context, float.class, N, M);
            assertOneKernel(
                    context, () -> product.zip(product, Float::sum).transposed().copyTo(turned));
            assertEquals(
                    list(M * N, i -> 2 * dot(i % M * N + i / M)), turned.flat().toList());
            DeviceArray<Float> heads = trash.zeros(context, float.class, 5, M, 16);
            assertOneKernel(
                    context, () -> product.reshaped(M, 5, 16).permuted(1, 0, 2).copyTo(heads));
            assertEquals(
                    list(M * N, i -> dot(i / 16 % M * N + i / (16 * M) * 16 + i % 16)),
                    heads.flat().toList());
            assertEquals(
                    list(N, i -> dot(7 * N + i)), product.slice(0, 7, 8).flat().toList());
            assertEquals(dot(3 * N + 4), product.get(3, 4));
        }
    }

    @OnEveryDevice
    void aProductThatFeedsOthersIsComputedOnce(Context context) {
        try (Trash trash = new Trash()) {
            Twin x = Twin.random(context, trash, random, 24, 24);
            DeviceArray<Integer> out = trash.zeros(context, int.class, 24, 24);
            Twin square = x.times(x);
            Twin layers = square.minus(x, 24, 24).times(x);
            assertEquals(
                    2, Trash.cost(context, () -> layers.array().copyTo(out)).launches());
            new Twin(out, layers.shape(), layers.elements()).check();
            Twin twice = square.times(square).minus(square, 24, 24);
            assertEquals(2, Trash.cost(context, () -> twice.array().copyTo(out)).launches());
            new Twin(out, twice.shape(), twice.elements()).check();
        }
    }

    @OnEveryDevice
    void batchesBroadcastAndVectorsLoseTheirAxis(Context context) {
        try (Trash trash = new Trash()) {
            DeviceArray<Half> left = halves(context, trash, 2, 1, 72, 40);
            DeviceArray<Half> right = halves(context, trash, 40, 3, 32).permuted(1, 0, 2);
            DeviceArray<Float> all = Matrices.multiply(left, right, float.class);
            assertArrayEquals(new long[] {2, 3, 72, 32}, all.shape());
            assertEquals(
                    list(2 * 3 * 72 * 32, i -> (float) IntStream.range(0, 40)
                            .map(k -> entry((i / (3 * 72 * 32) * 72 + i / 32 % 72) * 40 + k)
                                    * entry((k * 3 + i / (72 * 32) % 3) * 32 + i % 32))
                            .sum()),
                    all.flat().toList());
            assertEquals(
                    all.slice(1, 1, 2).flat().toList(),
                    Matrices.multiply(left, right.slice(0, 1, 2), float.class)
                            .flat()
                            .toList());
            DeviceArray<Half> row = left.slice(0, 0, 1).slice(2, 0, 1).reshaped(40);
            DeviceArray<Float> rows = Matrices.multiply(row, right, float.class);
            assertArrayEquals(new long[] {3, 32}, rows.shape());
            assertEquals(
                    all.slice(0, 0, 1).slice(2, 0, 1).flat().toList(),
                    rows.flat().toList());
            assertEquals(
                    rows.flat().toList(),
                    Matrices.multiply(right.transposed(), row, float.class)
                            .flat()
                            .toList());
            assertEquals(
                    IntStream.range(0, 40).map(k -> entry(k) * entry(k)).sum(),
                    Matrices.multiply(row, row, float.class).get());
        }
    }

    @OnEveryDevice
    void theAccumulatorMustHoldBothFactors(Context context) {
        try (Trash trash = new Trash()) {
            DeviceArray<Half> x = halves(context, trash, M, K);
            DeviceArray<Byte> bytes =
                    trash.tabulate(context, i -> (byte) entry(i), N, K).transposed();
            assertEquals(
                    list(M * N, ProductTest::dot),
                    Matrices.multiply(x, bytes, float.class).flat().toList());
            DeviceArray<Integer> large = DeviceArray.of(DeviceRange.constant(context, 1 << 30, 20 * 20), 20, 20);
            assertThat(Matrices.multiply(large, large, long.class).flat().toList())
                    .containsOnly(20L << 60);
            assertRefused(
                    ErrorCode.UNSUPPORTED_TYPE, () -> Matrices.multiply(x, bytes, int.class), "Half", "byte", "int");
            assertRefused(ErrorCode.UNSUPPORTED_TYPE, () -> Matrices.multiply(x, bytes, Half.class), "Half");
            assertRefused(ErrorCode.UNSUPPORTED_TYPE, () -> Matrices.multiply(large, large, float.class), "float");
        }
    }

    @OnEveryDevice
    void floatsKeepAllTheirDigits(Context context) {
        try (Trash trash = new Trash()) {
            DeviceArray<Float> x = trash.tabulate(context, i -> 1 + i * 0x1p-23f, 64, 64);
            DeviceArray<Float> identity = trash.tabulate(context, i -> i % 65 == 0 ? 1f : 0f, 64, 64);
            assertEquals(
                    x.flat().toList(),
                    Matrices.multiply(x, identity, float.class).flat().toList());
        }
    }

    @OnEveryDevice
    void infinityAndNanReachOnlyTheirOwnRowsAndBytesWrap(Context context) {
        try (Trash trash = new Trash()) {
            DeviceArray<Half> x = trash.tabulate(context, _ -> Half.of(1), 79, 21);
            x.set(78, 20, Half.of(Float.POSITIVE_INFINITY));
            x.set(0, 0, Half.of(Float.NaN));
            DeviceArray<Half> ones = DeviceArray.of(DeviceRange.constant(context, Half.of(1), 21 * 23), 21, 23);
            assertEquals(
                    list(79 * 23, i -> i < 23 ? Float.NaN : i >= 78 * 23 ? Float.POSITIVE_INFINITY : 21),
                    Matrices.multiply(x.map(h -> h), ones, float.class).flat().toList());
            if (context.device().id().startsWith("sim")) return;
            int k = 140_000;
            DeviceArray<Byte> least = trash.tabulate(context, _ -> Byte.MIN_VALUE, 17, k);
            assertThat(Matrices.multiply(least, least.transposed(), int.class)
                            .flat()
                            .toList())
                    .containsOnly(k << 14);
        }
    }

    private static Half checked(Half x, int place, int fatal) {
        if (place == fatal) throw new IllegalArgumentException("at " + place);
        return x;
    }

    @OnEveryDevice
    void aFaultInALambdaReachesTheReaderAndNothingHangs(Context context) {
        int size = context.device().isGpu() ? 2560 : 136;
        try (Trash trash = new Trash()) {
            DeviceArray<Half> x = halves(context, trash, size, size);
            DeviceArray<Integer> places =
                    DeviceArray.of(DeviceRange.tabulate(context, (long) size * size, Long::intValue), size, size);
            for (int fatal : new int[] {5, size * size - 1}) {
                DeviceArray<Half> after =
                        Matrices.multiply(x, x, float.class).zip(places, (sum, i) -> checked(Half.of(sum), i, fatal));
                DeviceArray<Float> before =
                        Matrices.multiply(x.zip(places, (h, i) -> checked(h, i, fatal)), x, float.class);
                for (DeviceArray<?> faulty : List.of(after, before))
                    assertThat(assertThrows(
                                    IllegalArgumentException.class,
                                    () -> faulty.flat().toList()))
                            .hasMessageStartingWith("at " + fatal + " ");
            }
            DeviceArray<Integer> everywhere =
                    Matrices.multiply(x, x, float.class).map(sum -> 1 / (sum.intValue() >> 30 & 0));
            assertThrows(ArithmeticException.class, () -> everywhere.flat().toList());
            assertEquals(
                    IntStream.range(0, size)
                            .map(k -> entry(k) * entry((long) k * size))
                            .sum(),
                    Matrices.multiply(x, x, float.class).get(0, 0));
        }
    }

    @OnEveryDevice
    void aFaultFollowsTheMemoryThroughAProduct(Context context) {
        try (Trash trash = new Trash()) {
            DeviceArray<Half> sound = halves(context, trash, N, K);
            DeviceArray<Half> spoilt = trash.tabulate(context, i -> Half.of((short) (1 / (i.intValue() - 9))), N, K);
            assertThrows(
                    ArithmeticException.class,
                    () -> Matrices.multiply(sound, spoilt.transposed(), float.class)
                            .get(0, 0));
            DeviceArray<Half> added = spoilt.slice(1, 0, N);
            DeviceRange<Float> after = Matrices.multiply(sound, sound.transposed(), float.class)
                    .zip(added, (sum, x) -> sum + x.toFloat())
                    .flat();
            assertThrows(ArithmeticException.class, after::toList);
        }
    }

    @OnEveryDevice
    void aLambdaThatCapturesTheTargetSeesItAsItWas(Context context) {
        try (Trash trash = new Trash()) {
            DeviceArray<Float> y = trash.tabulate(context, i -> i + 5f, M, N);
            Matrices.multiply(
                            halves(context, trash, M, K),
                            halves(context, trash, N, K).transposed(),
                            float.class)
                    .map(sum -> sum + y.get(0, 0))
                    .copyTo(y);
            assertEquals(list(M * N, i -> dot(i) + 5), y.flat().toList());
        }
    }

    @OnEveryDevice
    void aRecordedProductReadsItsFactorsAtEachReplay(Context context) {
        try (Trash trash = new Trash()) {
            DeviceVector<Half> x = trash.add(DeviceVector.allocate(context, Half.class, M * K));
            DeviceArray<Half> w = halves(context, trash, N, K);
            DeviceArray<Float> y = trash.zeros(context, float.class, M, N);
            try (Graph graph = context.record(recorder -> {
                DeviceArray<Float> product =
                        Matrices.multiply(DeviceArray.of(x.on(recorder), M, K), w.transposed(), float.class);
                product.zip(product.reduce(0, 0f, Math::max), (sum, most) -> sum - most)
                        .copyTo(y);
            })) {
                halves(context, trash, M, K).flat().copyTo(x);
                context.queue().replay(graph);
                List<Float> most = list(
                        N,
                        j -> IntStream.range(0, M).mapToObj(i -> dot(i * N + j)).reduce(0f, Math::max));
                assertEquals(
                        list(M * N, i -> dot(i) - most.get(i % N)), y.flat().toList());
            }
        }
    }

    @OnEveryDevice
    void factorsMayLieInEveryKindOfMemory(Context context) {
        for (MemoryKind kind : Features.kinds(context)) {
            try (Trash trash = new Trash()) {
                DeviceVector<Half> x = trash.add(DeviceVector.allocate(context.queue(), Half.class, M * K, kind));
                halves(context, trash, M, K).flat().copyTo(x);
                DeviceArray<Half> left = DeviceArray.of(x, M, K);
                assertEquals(
                        list(M * N, ProductTest::dot),
                        Matrices.multiply(left, left.slice(0, 0, N).transposed(), float.class)
                                .flat()
                                .toList());
            }
        }
    }
}
