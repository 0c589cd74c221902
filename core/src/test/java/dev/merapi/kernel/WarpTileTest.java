package dev.merapi.kernel;

import static dev.merapi.testing.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.merapi.algorithm.DeviceRange;
import dev.merapi.algorithm.DeviceVector;
import dev.merapi.error.ErrorCode;
import dev.merapi.internal.driver.DriverDevice;
import dev.merapi.internal.runtime.device.RuntimeDevice;
import dev.merapi.runtime.Context;
import dev.merapi.runtime.Device;
import dev.merapi.runtime.Feature;
import dev.merapi.runtime.Grid;
import dev.merapi.testing.Features;
import dev.merapi.testing.OnEveryDevice;
import dev.merapi.testing.PaperCard;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WarpTileTest {
    private static int entry(long index) {
        return (int) ((index * 7919 + (index >> 5)) % 11) - 5;
    }

    private static void launch(Context context, KernelBody body) {
        Features.assume(context, Feature.WARP_OPERATIONS);
        context.queue().launch(Grid.blocks(1, context.device().warpSize()), body);
        context.queue().finish();
    }

    private static <T> List<T> list(int size, IntFunction<T> element) {
        return IntStream.range(0, size).mapToObj(element).toList();
    }

    /** Of rows of 48 that start at 0, and rows of 16 that start at 1. */
    private static int dot(int index) {
        return IntStream.range(0, 48)
                .map(k -> entry(index / 16 * 48 + k) * entry(1 + k * 16 + index % 16))
                .sum();
    }

    private static <T, A> void multiply(
            Context context, DeviceFunction<Integer, T> factor, DeviceFunction<Integer, A> sum) {
        try (DeviceVector<T> in = DeviceRange.tabulate(context, 32 * 48, i -> factor.apply(entry(i)))
                        .toVector();
                DeviceVector<A> out = DeviceRange.tabulate(context, 32 * 16, i -> sum.apply(i.intValue()))
                        .toVector()) {
            DevicePtr<T> factors = in.pointer();
            DevicePtr<A> sums = out.pointer();
            launch(
                    context,
                    _ -> WarpTile.load(sums, 16, 32, 16)
                            .multiplyAdd(WarpTile.load(factors, 48, 32, 48), WarpTile.load(factors.plus(1), 16, 48, 16))
                            .store(sums, 16));
            assertEquals(list(32 * 16, i -> sum.apply(i + dot(i))), out.toList());
        }
    }

    @OnEveryDevice
    void everyTypeMultiplies(Context context) {
        multiply(context, x -> Half.of(x), Integer::floatValue);
        multiply(context, x -> BFloat16.of(x), Integer::floatValue);
        multiply(context, Integer::byteValue, x -> x);
        multiply(context, Integer::floatValue, Integer::floatValue);
        multiply(context, Integer::doubleValue, Integer::doubleValue);
    }

    @OnEveryDevice
    void sharedMemoryGivesTheSameAtAnyAlignmentAndInALoop(Context context) {
        try (DeviceVector<Float> out = DeviceVector.allocate(context, float.class, 2 * 32 * 16)) {
            DevicePtr<Float> sums = out.pointer();
            for (int start : new int[] {8, 3}) {
                launch(context, t -> {
                    DevicePtr<Half> left = t.shared(Half.class, 33 * 56).plus(start);
                    DevicePtr<Half> right = t.shared(Half.class, 48 * 24);
                    WarpTile.tabulate(32, 48, (i, k) -> Half.of(entry(i * 48 + k)))
                            .store(left, 56);
                    WarpTile.tabulate(48, 16, (k, j) -> Half.of(entry(1 + k * 16 + j)))
                            .store(right, 24);
                    WarpTile<Float> product = WarpTile.tabulate(32, 16, (_, _) -> 0f);
                    for (int k = 0; k < 48; k += 16)
                        product = product.multiplyAdd(
                                WarpTile.load(left.plus(k), 56, 32, 16),
                                WarpTile.load(right.plus(k * 24L), 24, 16, 16));
                    product.store(sums, 16);
                    WarpTile.tabulate(16, 32, (_, _) -> 0f)
                            .multiplyAdd(
                                    WarpTile.load(right, 24, 48, 16).transposed(),
                                    WarpTile.load(left, 56, 32, 48).transposed())
                            .transposed()
                            .store(sums.plus(32 * 16), 16);
                });
                assertEquals(list(2 * 32 * 16, i -> (float) dot(i % (32 * 16))), out.toList());
            }
        }
    }

    @OnEveryDevice
    void aComputedTileCanBeEitherFactorAndBeTransposed(Context context) {
        try (DeviceVector<Integer> out = DeviceVector.allocate(context, int.class, 32 * 16)) {
            DevicePtr<Integer> sums = out.pointer();
            launch(
                    context,
                    _ -> WarpTile.tabulate(32, 16, (i, j) -> i * j)
                            .multiplyAdd(
                                    WarpTile.tabulate(48, 32, (k, i) -> entry(i * 48 + k))
                                            .transposed()
                                            .map(Integer::byteValue),
                                    WarpTile.tabulate(48, 16, (k, j) -> (byte) entry(1 + k * 16 + j)))
                            .store(sums, 16));
            assertEquals(list(32 * 16, i -> i / 16 * (i % 16) + dot(i)), out.toList());
        }
    }

    /** Intel's subgroups may be so small. */
    @ParameterizedTest
    @ValueSource(ints = {8, 16})
    void narrowWarpsHoldTilesToo(int lanes) {
        DriverDevice cpu = ((RuntimeDevice) Device.named("cpu")).driver();
        try (Context context = PaperCard.with(cpu, cpu.info().target().withLimits(lanes, 1024, 32 << 10))) {
            multiply(context, x -> Half.of(x), Integer::floatValue);
            aComputedTileCanBeEitherFactorAndBeTransposed(context);
            rowsReduceInOrderAndTheirTotalsBroadcast(context);
        }
    }

    /** Appending is associative, and not commutative. */
    record Digits(long hash, long scale) {
        Digits then(Digits next) {
            return new Digits(hash * next.scale + next.hash, scale * next.scale);
        }
    }

    @OnEveryDevice
    void rowsReduceInOrderAndTheirTotalsBroadcast(Context context) {
        try (DeviceVector<Integer> in =
                        DeviceRange.tabulate(context, 16 * 32, i -> entry(i)).toVector();
                DeviceVector<Long> hashes = DeviceVector.allocate(context, long.class, 16);
                DeviceVector<Integer> out = DeviceVector.allocate(context, int.class, 16 * 32)) {
            launch(context, _ -> {
                WarpTile<Integer> tile = WarpTile.load(in.pointer(), 32, 16, 32);
                tile.map(x -> new Digits(x, 31))
                        .reduceRows(Digits::then)
                        .map(Digits::hash)
                        .store(hashes.pointer(), 1);
                tile.reduceRows(Integer::sum)
                        .zip(WarpTile.load(in.pointer(), 1, 16, 1), Integer::sum)
                        .zip(tile, (total, x) -> total - x)
                        .zip(WarpTile.load(in.pointer(), 0, 16, 32), (x, first) -> x * first)
                        .store(out.pointer(), 32);
            });
            assertEquals(
                    list(16, row -> LongStream.range(0, 32).reduce(0, (hash, j) -> hash * 31 + entry(row * 32L + j))),
                    hashes.toList());
            assertEquals(
                    list(
                            16 * 32,
                            i -> (IntStream.range(0, 32)
                                                    .map(j -> entry(i / 32 * 32 + j))
                                                    .sum()
                                            + entry(i / 32)
                                            - entry(i))
                                    * entry(i % 32)),
                    out.toList());
        }
    }

    @OnEveryDevice
    void aStoreNeedsTheWholeWarpAndRowsThatDoNotOverlap(Context context) {
        Features.assume(context, Feature.WARP_OPERATIONS);
        try (DeviceVector<Float> vector = DeviceVector.allocate(context, float.class, 32 * 16)) {
            DevicePtr<Float> data = vector.pointer();
            assertRefused(
                    ErrorCode.DIVERGENT_BARRIER,
                    () -> {
                        context.queue()
                                .launch(
                                        Grid.blocks(1, context.device().warpSize() / 2),
                                        _ -> WarpTile.load(data, 16, 16, 16).store(data, 16));
                        context.queue().finish();
                    },
                    "warpSize()");
            assertRefused(
                    ErrorCode.INVALID_VALUE,
                    () -> launch(context, _ -> WarpTile.load(data, 16, 16, 16).store(data, 15)),
                    "overlap");
            if (context.device().id().startsWith("sim"))
                assertRefused(
                        ErrorCode.INVALID_VALUE,
                        () -> launch(
                                context,
                                t -> WarpTile.load(data.plus(t.lane()), 16, 16, 16)
                                        .store(data, 16)),
                        "same pointer");
            assertThat(assertThrows(IllegalStateException.class, () -> WarpTile.load(data, 16, 16, 16)))
                    .hasMessageContaining("WarpTile");
        }
    }

    @OnEveryDevice
    void boundsShapesAndTypesAreChecked(Context context) {
        Features.assume(context, Feature.WARP_OPERATIONS);
        try (DeviceVector<Float> vector = DeviceVector.allocate(context, float.class, 16 * 16)) {
            DevicePtr<Float> data = vector.pointer();
            for (int[] bad : new int[][] {{1, 16}, {-1, 16}, {0, 17}, {255, -16}})
                assertThrows(
                        IndexOutOfBoundsException.class,
                        () -> launch(
                                context,
                                _ -> WarpTile.load(data.plus(bad[0]), bad[1], 16, 16)
                                        .store(data, 16)));
            assertRefused(
                    ErrorCode.INVALID_SIZE,
                    () -> launch(context, _ -> WarpTile.load(data, 8, 16, 8).store(data, 8)),
                    "[16, 8]");
            assertRefused(
                    ErrorCode.INVALID_SIZE,
                    () -> launch(context, _ -> {
                        WarpTile<Float> tile = WarpTile.load(data, 0, 16, 32);
                        tile.multiplyAdd(tile, tile).store(data, 0);
                    }),
                    "[16, 32]");
            assertRefused(
                    ErrorCode.UNSUPPORTED_TYPE,
                    () -> launch(context, _ -> {
                        WarpTile<Float> tile = WarpTile.load(data, 16, 16, 16);
                        tile.map(Float::intValue)
                                .multiplyAdd(tile, tile)
                                .map(Integer::floatValue)
                                .store(data, 16);
                    }));
            int rows = (int) vector.size() / 16;
            assertRefused(
                    ErrorCode.UNSUPPORTED_CODE,
                    () -> launch(context, _ -> WarpTile.load(data, 16, rows, 16).store(data, 16)),
                    "the shape of a tile",
                    "Constant",
                    "WarpTileTest.java");
            assertThat(vector.toList()).containsOnly(0f);
        }
    }
}
