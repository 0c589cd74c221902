package dev.merapi.lanes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.merapi.algorithm.DeviceVector;
import dev.merapi.kernel.Atomics;
import dev.merapi.kernel.Blocks;
import dev.merapi.kernel.DevicePtr;
import dev.merapi.kernel.KernelThread;
import dev.merapi.runtime.AddressRange;
import dev.merapi.runtime.Context;
import dev.merapi.runtime.Feature;
import dev.merapi.runtime.Grid;
import dev.merapi.runtime.PhysicalMemory;
import dev.merapi.runtime.Program;
import dev.merapi.runtime.VirtualMemory;
import java.io.IOException;
import java.io.Serializable;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** Users' kernels, with a thread in each lane. */
@SuppressWarnings("NarrowCalculation") // The ints are meant, and do not overflow unless that is tested.
class LaneKernelsTest extends BothForms {
    private static final int[] DATA =
            new SplittableRandom(1).ints(1500, -1000, 1000).toArray();

    /** A kernel that reads one vector and writes another, which starts as a copy. */
    private interface Body extends Serializable {
        void run(KernelThread t, DevicePtr<Integer> in, DevicePtr<Integer> out);
    }

    private static Function<Context, int[]> launch(Grid grid, Body body) {
        return cpu -> {
            DevicePtr<Integer> in = DeviceVector.of(cpu, DATA).pointer();
            DeviceVector<Integer> result = DeviceVector.of(cpu, DATA);
            DevicePtr<Integer> out = result.pointer();
            cpu.queue().launch(grid, t -> body.run(t, in, out));
            cpu.queue().finish();
            return result.toIntArray();
        };
    }

    private static Function<Context, String> fault(Grid grid, Body body) {
        return cpu -> faultOf(() -> launch(grid, body).apply(cpu));
    }

    private static int[] jvm(int threads, IntUnaryOperator value) {
        return IntStream.range(0, DATA.length)
                .map(i -> i < threads ? value.applyAsInt(i) : DATA[i])
                .toArray();
    }

    private static int wander(int seed) {
        int total = 0;
        outer:
        for (int i = 0; i < (seed & 7); i++) {
            for (int j = i; j < 6; j++) {
                if ((seed + j) % 5 == 0) continue outer;
                if (total > 40) break outer;
                if (seed * j == 12) return -total;
                total += i * j + 1;
            }
            total ^= i;
        }
        for (long x = Math.abs(seed) + 1L; x != 1; total++) x = x % 2 == 0 ? x / 2 : 3 * x + 1;
        return total;
    }

    @Test
    void lanesLeaveNestedLoopsEachInItsOwnWay() {
        assertThat(sameOnLanes(launch(
                        Grid.of(1001), (t, in, out) -> out.set(t.globalIndex(), wander(in.get(t.globalIndex()))))))
                .isEqualTo(jvm(1001, i -> wander(DATA[i])));
    }

    @Test
    void aStencilLeavesItsBorderAndRowsNeedNotFillGroups() {
        int width = 149;
        int[] result = sameOnLanes(launch(Grid.of(width, 10), (t, in, out) -> {
            int x = (int) t.globalIndex();
            int y = (int) t.globalIndexY();
            if (x == 0 || y < 1 || x > width - 2 || y == 9) return;
            int i = y * width + x;
            out.set(i, in.get(i - 1) + 2 * in.get(i + 1) + 3 * in.get(i - width) + 4 * in.get(i + width));
        }));
        assertThat(result)
                .isEqualTo(jvm(
                        9 * width,
                        i -> i < width || i % width == 0 || i % width == width - 1
                                ? DATA[i]
                                : DATA[i - 1] + 2 * DATA[i + 1] + 3 * DATA[i - width] + 4 * DATA[i + width]));
        assertThat(verdicts()).doesNotContain("gathered", "scattered");
    }

    @Test
    void indicesThatAreClampedReversedStridedOrCutIntoRowsFindTheirElements() {
        int last = 299;
        int[] result = sameOnLanes(launch(Grid.of(300), (t, in, out) -> {
            int i = (int) t.globalIndex();
            int clamped = in.get(Math.max(i - 3, 0)) - in.get(Math.min(i + 3, last));
            int strided = in.get(last - i) + 3 * in.get(3 * i) + 5 * in.get(3 * i + 2) + 7 * in.get(1499 - 5 * i);
            out.set(
                    i,
                    clamped
                            + 11 * strided
                            + in.get(((i + 5) >> 7) * 200 + ((i + 5) & 127))
                            + in.get(i / 37 * 40 + i % 37));
        }));
        assertThat(result)
                .isEqualTo(jvm(
                        300,
                        i -> DATA[Math.max(i - 3, 0)]
                                - DATA[Math.min(i + 3, last)]
                                + 11 * (DATA[last - i] + 3 * DATA[3 * i] + 5 * DATA[3 * i + 2] + 7 * DATA[1499 - 5 * i])
                                + DATA[((i + 5) >> 7) * 200 + ((i + 5) & 127)]
                                + DATA[i / 37 * 40 + i % 37]));
    }

    @Test
    void anIntIndexThatWrapsWithinAGroupIsNoNeighbourOfTheOneBefore() {
        int start = Integer.MAX_VALUE - 70;
        int[] result = sameOnLanes(launch(Grid.of(300), (t, in, out) -> {
            int index = start + (int) t.globalIndex();
            if (index < 0) out.set(t.globalIndex(), in.plus(1L << 31).get(index));
        }));
        assertThat(result).isEqualTo(jvm(300, i -> i > 70 ? DATA[i - 71] : DATA[i]));
    }

    @Test
    void theHighestThreadsStoreToOnePlaceIsKept() {
        int[] result = sameOnLanes(launch(Grid.blocks(1, 200), (t, in, out) -> {
            t.barrier();
            out.set(in.get(t.threadIndex()) & 15, t.threadIndex());
        }));
        int[] expected = DATA.clone();
        for (int i = 0; i < 200; i++) expected[DATA[i] & 15] = i;
        assertThat(result).isEqualTo(expected);
    }

    private static int sortLocally(int seed) {
        int[] values = new int[40];
        double[] weights = new double[5];
        byte[] marks = new byte[9];
        for (int i = 0; i < 30 + (seed & 7); i++) {
            int at = i;
            int value = seed * (i + 3) % 101;
            for (; at > 0 && values[at - 1] > value; at--) values[at] = values[at - 1];
            values[at] = value;
            weights[at % 5] += value;
            marks[at % 9]++;
        }
        return values[seed & 31] + (int) weights[seed & 3] + marks[seed & 7];
    }

    @Test
    void eachLaneHasItsOwnArrays() {
        assertThat(sameOnLanes(launch(
                        Grid.of(70), (t, in, out) -> out.set(t.globalIndex(), sortLocally(in.get(t.globalIndex()))))))
                .isEqualTo(jvm(70, i -> sortLocally(DATA[i])));
    }

    @Test
    void aBlockSumsThroughSharedMemoryAndBarriers() {
        int[] result = sameOnLanes(launch(Grid.blocks(5, 200), (t, in, out) -> {
            DevicePtr<Integer> sums = t.shared(int.class, 200);
            int own = t.threadIndex();
            sums.set(own, in.get(t.globalIndex()));
            for (int half = 128; half > 0; half /= 2) {
                t.barrier();
                if (own < half && own + half < t.blockSize()) sums.set(own, sums.get(own) + sums.get(own + half));
            }
            if (own == 0) out.set(t.blockIndex(), sums.get(0));
        }));
        assertThat(result)
                .isEqualTo(jvm(
                        5,
                        block -> Arrays.stream(DATA, 200 * block, 200 * block + 200)
                                .sum()));
    }

    @Test
    void aTileIsTransposedByABlockWithShortRows() {
        int[] result = sameOnLanes(launch(Grid.blocks(1, 1, 12, 12), (t, in, out) -> {
            DevicePtr<Integer> tile = t.shared(int.class, 144);
            tile.set(t.threadIndexY() * 12 + t.threadIndex(), in.get(t.threadIndexY() * 12 + t.threadIndex()));
            t.barrier();
            out.set(t.threadIndexY() * 12 + t.threadIndex(), tile.get(t.threadIndex() * 12 + t.threadIndexY()));
        }));
        assertThat(result).isEqualTo(jvm(144, i -> DATA[i % 12 * 12 + i / 12]));
    }

    @Test
    void warpsExchangeValuesAcrossGroups() {
        int[] result = sameOnLanes(launch(Grid.blocks(2, 96), (t, in, out) -> {
            int value = in.get(t.globalIndex());
            out.set(
                    t.globalIndex(),
                    t.shuffleXor(value, 21) + (int) t.ballot(value > 0) + Blocks.reduce(t, value, Integer::sum));
        }));
        assertThat(result)
                .isEqualTo(jvm(
                        192,
                        i -> DATA[i ^ 21]
                                + IntStream.range(0, 32)
                                        .map(lane -> DATA[(i & -32) + lane] > 0 ? 1 << lane : 0)
                                        .sum()
                                + Arrays.stream(DATA, i / 96 * 96, i / 96 * 96 + 96)
                                        .sum()));
    }

    @Test
    void atomicsWhoseResultsAreReadGoInTheOrderOfTheThreads() {
        int[] result = sameOnLanes(launch(Grid.blocks(1, 150), (t, in, out) -> {
            t.barrier();
            int wanted = in.get(t.threadIndex()) & 3;
            if (wanted > 0) out.set(1 + Atomics.add(out, 0, 1) - DATA[0], t.threadIndex());
            if (wanted > 1) out.set(1 + Atomics.add(out, 0, 1) - DATA[0], t.threadIndex());
        }));
        int[] tickets = IntStream.range(0, 150)
                .flatMap(i -> IntStream.range(0, Math.min(2, DATA[i] & 3)).map(_ -> i))
                .toArray();
        assertThat(Arrays.copyOfRange(result, 1, 1 + tickets.length)).isEqualTo(tickets);
        assertThat(verdicts()).containsPattern("LaneKernelsTest.java:\\d+: an atomic.*lane by lane");
    }

    @Test
    void anAtomicLoadBeforeACheckSeesOnlyTheThreadsBeforeIt() {
        int[] result = sameOnLanes(launch(Grid.blocks(1, 64), (t, in, out) -> {
            t.barrier();
            int own = t.threadIndex();
            int place = own + (in.get(own) >> 20) - (in.get(own) >> 21);
            Atomics.add(in, 1000, 1);
            out.set(place, Atomics.load(in, 1000) - DATA[1000]);
        }));
        assertThat(result).isEqualTo(jvm(64, i -> i + 1));
    }

    @Test
    void aHistogramCountsInSharedMemoryBetweenBarriers() {
        int[] result = sameOnLanes(launch(Grid.blocks(1, 64), (t, in, out) -> {
            DevicePtr<Integer> counts = t.shared(int.class, 64);
            counts.set(t.threadIndex(), 0);
            t.barrier();
            for (int i = t.threadIndex(); i < 1000; i += 64) Atomics.add(counts, in.get(i) & 63, 1);
            t.barrier();
            out.set(t.threadIndex(), counts.get(t.threadIndex()));
        }));
        assertThat(result).isEqualTo(jvm(64, bin -> (int) Arrays.stream(DATA, 0, 1000)
                .filter(value -> (value & 63) == bin)
                .count()));
    }

    @Test
    void theFaultIsThatOfTheLowestThreadThoughAHigherFaultsAtAnEarlierLine() {
        String thrown = sameOnLanes(fault(Grid.blocks(1, 64), (t, in, out) -> {
            t.barrier();
            int own = t.threadIndex();
            out.set(own, 100 / (own - 3));
            out.set(own, in.get(own == 2 ? 2000 + own : own));
        }));
        assertThat(thrown).contains("IndexOutOfBoundsException", "2002", "LaneKernelsTest.java");
    }

    @Test
    void aFaultBeforeABarrierEndsTheBlockThere() {
        String thrown = sameOnLanes(fault(Grid.blocks(1, 128), (t, in, out) -> {
            out.set(t.threadIndex(), in.get(t.threadIndex() == 100 ? -7 : 0));
            t.barrier();
            out.set(t.threadIndex(), 1 / t.threadIndex());
        }));
        assertThat(thrown).contains("IndexOutOfBoundsException", "-7");
    }

    @Test
    void aLaneThatNeverEndsDoesNotKeepALowerOnesFaultBack() {
        String thrown = sameOnLanes(fault(Grid.blocks(1, 4), (t, in, out) -> {
            t.barrier();
            int node = in.get(t.threadIndex() == 0 ? -1 : 0) & 1;
            while (node != 5) node = in.get(node) & 1;
            out.set(t.threadIndex(), node);
        }));
        assertThat(thrown).contains("IndexOutOfBoundsException");
    }

    @Test
    void lanesThatAreOffTouchNothingBeyondTheLastMappedByte() {
        long[] result = sameOnLanes(cpu -> {
            assumeTrue(cpu.device().supports(Feature.VIRTUAL_MEMORY), "it has no virtual memory");
            VirtualMemory memory = cpu.virtualMemory();
            long page = memory.granularity();
            try (AddressRange range = memory.reserve(3 * page);
                    PhysicalMemory physical = memory.create(page)) {
                range.map(page, physical);
                DevicePtr<Long> longs = range.pointer(long.class, page, page / Long.BYTES);
                long size = longs.remaining();
                cpu.queue().launch(Grid.of(size + 11), t -> {
                    long i = t.globalIndex() - 5;
                    if (i >= 0 && i < size) longs.set(i, longs.get(i) + i);
                });
                long[] values = new long[(int) size];
                cpu.queue().copy(longs, MemorySegment.ofArray(values));
                cpu.queue().finish();
                return values;
            }
        });
        assertThat(result).isEqualTo(LongStream.range(0, result.length).toArray());
    }

    @Test
    void aKernelThatWaitsForAnotherThreadStaysScalarAndTheDumpSaysWhy() {
        int[] result = same(launch(Grid.blocks(1, 8), (t, in, out) -> {
            while (Atomics.load(out, 0) != DATA[0] + 7 - t.threadIndex()) {
                // The threads take turns, from the last.
            }
            Atomics.add(out, 0, 1);
        }));
        assertThat(result[0]).isEqualTo(DATA[0] + 8);
        assertThat(verdicts()).contains("scalar: a thread may wait for another in a loop");
    }

    @Test
    void threadsThatPartBeforeABarrierStayScalar() {
        same(launch(Grid.blocks(1, 64), (t, in, out) -> {
            for (int turn = 0; turn < t.threadIndex() % 3; turn++) t.barrier();
            out.set(t.threadIndex(), 1);
        }));
        assertThat(verdicts()).contains("scalar:", "barrier");
    }

    @Test
    void aSpirvKernelRunsOnLanesToo() throws IOException {
        byte[] fill = Files.readAllBytes(Path.of("src/test/resources/acceptance/fill.spv"));
        int[] filled = same(cpu -> {
            DeviceVector<Integer> out = DeviceVector.of(cpu, DATA);
            try (Program program = cpu.loadProgram(fill)) {
                cpu.queue()
                        .launch(
                                Grid.of(1001),
                                program.kernel("fill")
                                        .withArgument(0, out.pointer())
                                        .withArgument(1, 5));
                return out.toIntArray();
            }
        });
        assertThat(filled).isEqualTo(jvm(1001, _ -> 5));
        assertThat(verdicts(".*fill.*")).contains("lanes in vectors").doesNotContain("scalar:");
    }
}
