package dev.merapi.kernel;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.merapi.runtime.Context;
import dev.merapi.runtime.Feature;
import dev.merapi.runtime.Grid;
import dev.merapi.testing.Features;
import dev.merapi.testing.OnEveryDevice;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

class KernelThreadTest {
    record Triple(long x, long y, long z) {}

    record Place(Triple thread, Triple block, Triple blockSize, Triple blockCount, Triple globalSize) {}

    @OnEveryDevice
    void everyThreadOfAGridOfBlocksKnowsItsPlace(Context context) {
        DevicePtr<Place> places = Buffers.zeros(context, Place.class, 10 * 9 * 8);
        context.queue()
                .launch(
                        Grid.blocks(2, 3, 4, 5, 3, 2),
                        t -> places.set(
                                (t.globalIndexZ() * 9 + t.globalIndexY()) * 10 + t.globalIndex(),
                                new Place(
                                        new Triple(t.threadIndex(), t.threadIndexY(), t.threadIndexZ()),
                                        new Triple(t.blockIndex(), t.blockIndexY(), t.blockIndexZ()),
                                        new Triple(t.blockSize(), t.blockSizeY(), t.blockSizeZ()),
                                        new Triple(t.blockCount(), t.blockCountY(), t.blockCountZ()),
                                        new Triple(t.globalSize(), t.globalSizeY(), t.globalSizeZ()))));
        assertThat(Buffers.read(context, places))
                .isEqualTo(IntStream.range(0, 10 * 9 * 8)
                        .mapToObj(i -> {
                            int x = i % 10;
                            int y = i / 10 % 9;
                            int z = i / 90;
                            return new Place(
                                    new Triple(x % 5, y % 3, z % 2),
                                    new Triple(x / 5, y / 3, z / 2),
                                    new Triple(5, 3, 2),
                                    new Triple(2, 3, 4),
                                    new Triple(10, 9, 8));
                        })
                        .toList());
    }

    @OnEveryDevice
    void aGridOfThreadsRunsEachExactlyOnceInOneToThreeDimensions(Context context) {
        for (Triple size : List.of(
                new Triple(7, 1, 1),
                new Triple(1031, 1, 1),
                new Triple(37, 19, 1),
                new Triple(1, 300, 1),
                new Triple(11, 5, 13))) {
            DevicePtr<Integer> visits = Buffers.zeros(context, int.class, size.x() * size.y() * size.z());
            context.queue()
                    .launch(
                            Grid.of(size.x(), size.y(), size.z()),
                            t -> Atomics.add(
                                    visits,
                                    (t.globalIndexZ() * t.globalSizeY() + t.globalIndexY()) * t.globalSize()
                                            + t.globalIndex(),
                                    1));
            assertThat(Buffers.read(context, visits)).as("%s", size).containsOnly(1);
        }
    }

    private static DevicePtr<Long> tile(KernelThread t) {
        return t.shared(long.class, 48);
    }

    @OnEveryDevice
    void staticAndDynamicSharedMemoryAreApartAndEachBlocksOwn(Context context) {
        Constant size = new Constant(48);
        Grid grid = Grid.blocks(3, 48).withSharedBytes(48 * Long.BYTES);
        List<Triple> seen = Buffers.fromEachThread(context, grid, 144, Triple.class, t -> {
            DevicePtr<Byte> odd = t.shared(byte.class, size.value());
            DevicePtr<Long> first = tile(t);
            DevicePtr<Long> second = tile(t);
            int me = t.threadIndex();
            odd.set(me, (byte) me);
            first.set(me, t.globalIndex());
            second.set(me, -t.globalIndex());
            t.dynamicShared(long.class).set(me, 1000 + t.globalIndex());
            t.barrier();
            int other = odd.get(47 - me);
            return new Triple(
                    first.get(other),
                    second.get(other),
                    t.dynamicShared(long.class).get(other));
        });
        assertThat(seen)
                .isEqualTo(LongStream.range(0, 144)
                        .map(i -> i - i % 48 + 47 - i % 48)
                        .mapToObj(i -> new Triple(i, -i, 1000 + i))
                        .toList());
    }

    @OnEveryDevice
    void sharedMemoryKnowsItsBounds(Context context) {
        Grid grid = Grid.blocks(1, 5).withSharedBytes(4 * Integer.BYTES);
        for (KernelBody body : List.<KernelBody>of(
                t -> t.shared(int.class, 4).set(t.threadIndex(), 1),
                t -> t.dynamicShared(int.class).set(t.threadIndex(), 1))) {
            context.queue().launch(grid, body);
            assertThatThrownBy(context.queue()::finish)
                    .isInstanceOf(IndexOutOfBoundsException.class)
                    .hasMessageContaining("Index 4 out of bounds for length 4");
        }
    }

    record Mixed(byte small, double wide, boolean flag) {
        static Mixed of(long i) {
            return new Mixed((byte) -i, i / 3.0, i % 3 == 0);
        }
    }

    record Shuffled(int lane, Mixed fixed, long up, float down, int crossed) {}

    @OnEveryDevice
    void shuffleDownPastTheEndOfAPartlyFilledWarpGivesTheLanesOwnValue(Context context) {
        Features.assume(context, Feature.WARP_OPERATIONS);
        int warp = context.device().warpSize();
        int size = warp + 6;
        assertThat(Buffers.fromEachThread(
                        context, Grid.blocks(1, size), size, int.class, t -> t.shuffleDown(t.threadIndex(), 4)))
                .isEqualTo(IntStream.range(0, size)
                        .mapToObj(i -> i % warp + 4 < warp && i + 4 < size ? i + 4 : i)
                        .toList());
    }

    @OnEveryDevice
    void shufflesMoveValuesOfAnyTypeWithinEachWarp(Context context) {
        Features.assume(context, Feature.WARP_OPERATIONS);
        int warp = context.device().warpSize();
        List<Shuffled> seen = Buffers.fromEachThread(context, Grid.blocks(2, 2 * warp), 4 * warp, Shuffled.class, t -> {
            long i = t.globalIndex();
            return new Shuffled(
                    t.lane(),
                    t.shuffle(Mixed.of(i), t.warpSize() + 3),
                    t.shuffleUp(i << 33, 2),
                    t.shuffleDown((float) i, 3),
                    t.shuffleXor((int) i, 1));
        });
        assertThat(seen)
                .isEqualTo(IntStream.range(0, 4 * warp)
                        .mapToObj(i -> {
                            int lane = i % warp;
                            return new Shuffled(
                                    lane,
                                    Mixed.of(i - lane + 3),
                                    (long) (lane >= 2 ? i - 2 : i) << 33,
                                    lane + 3 < warp ? i + 3 : i,
                                    i ^ 1);
                        })
                        .toList());
    }

    record Votes(long ballot, boolean any, boolean all, long match) {}

    @OnEveryDevice
    void votesAndMatchSeeTheLanesThatExist(Context context) {
        Features.assume(context, Feature.WARP_OPERATIONS);
        int warp = context.device().warpSize();
        int size = 2 * warp + warp / 2;
        List<Votes> seen = Buffers.fromEachThread(context, Grid.blocks(1, size), size, Votes.class, t -> {
            int i = t.threadIndex();
            return new Votes(t.ballot(i % 3 == 0), t.any(i == 1), t.all(i != 1), t.match((long) (i % 5) << 40));
        });
        assertThat(seen)
                .isEqualTo(IntStream.range(0, size)
                        .mapToObj(i -> {
                            int first = i - i % warp;
                            Function<Predicate<Integer>, Long> lanes =
                                    test -> IntStream.range(first, Math.min(size, first + warp))
                                            .filter(test::test)
                                            .mapToLong(j -> 1L << (j - first))
                                            .sum();
                            return new Votes(
                                    lanes.apply(j -> j % 3 == 0),
                                    first == 0,
                                    first != 0,
                                    lanes.apply(j -> j % 5 == i % 5));
                        })
                        .toList());
    }

    @OnEveryDevice
    void aWarpBarrierPublishesSharedWritesToTheWarp(Context context) {
        Features.assume(context, Feature.WARP_OPERATIONS);
        assertThat(Buffers.fromEachThread(context, Grid.blocks(1, 128), 128, int.class, t -> {
                    DevicePtr<Integer> slots = t.shared(int.class, 128);
                    slots.set(t.threadIndex(), t.threadIndex());
                    t.warpBarrier();
                    return slots.get(t.threadIndex() ^ 1);
                }))
                .isEqualTo(IntStream.range(0, 128).mapToObj(i -> i ^ 1).toList());
    }

    @OnEveryDevice
    void printfFormatsAsJavaDoes(Context context) {
        PrintStream original = System.out;
        ByteArrayOutputStream printed = new ByteArrayOutputStream();
        System.setOut(new PrintStream(printed, true, UTF_8));
        try {
            context.queue()
                    .launch(
                            Grid.of(2),
                            t -> t.printf(
                                    "%d: %.2f %s %x %b %c \"é\" 100%%%n",
                                    t.globalIndex(), 0.5f + t.globalIndex(), 1e300, -1, t.globalIndex() == 1, 'q'));
            context.queue().finish();
        } finally {
            System.setOut(original);
        }
        assertThat(printed.toString(UTF_8).lines())
                .containsExactlyInAnyOrder(
                        "0: 0.50 1.0E300 ffffffff false q \"é\" 100%", "1: 1.50 1.0E300 ffffffff true q \"é\" 100%");
    }

    @OnEveryDevice
    void aFaultBeforeABarrierIsReportedAndTheContextStaysUsable(Context context) {
        DevicePtr<Integer> tooShort = Buffers.zeros(context, int.class, 200);
        DeviceFunction<KernelThread, Integer> neighbour = t -> {
            DevicePtr<Integer> slots = t.shared(int.class, 128);
            slots.set(t.threadIndex(), tooShort.get(t.globalIndex()) + t.threadIndex());
            t.barrier();
            return slots.get(127 - t.threadIndex());
        };
        assertThatThrownBy(() -> Buffers.fromEachThread(context, Grid.blocks(2, 128), 256, int.class, neighbour))
                .isInstanceOf(IndexOutOfBoundsException.class)
                .hasMessageContaining("length 200");
        assertThat(Buffers.fromEachThread(context, Grid.blocks(1, 128), 128, int.class, neighbour))
                .isEqualTo(IntStream.range(0, 128).mapToObj(i -> 127 - i).toList());
    }

    @OnEveryDevice
    void aFaultBeforeAShuffleIsReported(Context context) {
        Features.assume(context, Feature.WARP_OPERATIONS);
        assertThatThrownBy(() -> Buffers.fromEachThread(
                        context, Grid.blocks(1, 64), 64, int.class, t -> t.shuffleXor(100 / (t.threadIndex() - 2), 1)))
                .isInstanceOf(ArithmeticException.class);
    }
}
