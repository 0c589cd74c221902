package dev.merapi.kernel;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.merapi.internal.kernel.Pointer;
import dev.merapi.runtime.Allocation;
import dev.merapi.runtime.Context;
import dev.merapi.runtime.Feature;
import dev.merapi.runtime.Grid;
import dev.merapi.runtime.MemoryKind;
import dev.merapi.testing.Features;
import dev.merapi.testing.OnEveryDevice;
import java.lang.foreign.MemorySegment;
import java.util.Map;
import java.util.stream.IntStream;

/** The places where an emitter or a late pass does more than translate one operation. */
class GeneratedCodeTest {
    record Mixed(double weight, float share, short code, byte flag, boolean valid) {}

    private static <T> Allocation<T> allocate(Context context, Class<T> type, int count) {
        return context.allocate(type, count, MemoryKind.DEVICE);
    }

    private static void run(Context context, Grid grid, KernelBody body) {
        context.queue().launch(grid, body);
        context.queue().finish();
    }

    private static int[] read(Context context, Allocation<Integer> memory) {
        int[] values = new int[(int) memory.size()];
        context.queue().copy(memory.pointer(), MemorySegment.ofArray(values));
        return values;
    }

    private static Mixed mixed(int i) {
        return new Mixed(i / 3.0, -i, (short) (i * -1234), (byte) (i * 37), i % 3 == 0);
    }

    @OnEveryDevice
    void fieldsSurviveVectorAccesses(Context context) {
        try (Allocation<Mixed> memory = allocate(context, Mixed.class, 16);
                Allocation<Integer> sums = allocate(context, int.class, 16)) {
            DevicePtr<Mixed> data = memory.pointer();
            DevicePtr<Integer> out = sums.pointer();
            run(context, Grid.blocks(1, 16), t -> {
                DevicePtr<Mixed> tile = t.shared(Mixed.class, 16);
                tile.set(t.threadIndex(), mixed(t.threadIndex()));
                t.barrier();
                Mixed other = tile.get(15 - t.threadIndex());
                Pointer.of(data).assumeAligned(16).set(t.threadIndex(), other);
                out.set(t.threadIndex(), other.code() + other.flag());
            });
            for (int i = 0; i < 16; i++) {
                assertEquals(mixed(15 - i), data.get(i));
                assertEquals(mixed(15 - i).code() + mixed(15 - i).flag(), out.get(i));
            }
        }
    }

    @OnEveryDevice
    void loopVariablesAreAssignedAllAtOnce(Context context) {
        try (Allocation<Integer> memory = allocate(context, int.class, 8)) {
            DevicePtr<Integer> out = memory.pointer();
            run(context, Grid.of(8), t -> out.set(t.globalIndex(), rotate((int) t.globalIndex())));
            assertArrayEquals(
                    IntStream.range(0, 8).map(GeneratedCodeTest::rotate).toArray(), read(context, memory));
        }
    }

    private static int rotate(int trips) {
        int a = 1;
        int b = 20;
        int c = 300;
        int old;
        do {
            old = a;
            a = b;
            b = c;
            c = old;
        } while (trips-- > 0);
        return a + 2 * b + 3 * c + 5 * old;
    }

    @OnEveryDevice
    void atomicSumsKeepSubnormals(Context context) {
        float[] starts = {
            0, Float.MIN_VALUE, 0x1.fffffcp-127f, -0x1.fffffcp-127f, 0x1.8p-126f, -0x1.000002p-101f, -0.0f, 1
        };
        float[] addends = {0, -0.0f, Float.MIN_VALUE, -Float.MIN_NORMAL, 0x1p-102f, 0x1p-101f, 1, Float.NaN};
        try (Allocation<Float> memory = allocate(context, float.class, 128)) {
            DevicePtr<Float> data = memory.pointer();
            run(context, Grid.of(64), t -> data.set(t.globalIndex(), starts[(int) t.globalIndex() / 8]));
            run(
                    context,
                    Grid.of(64),
                    t -> data.set(
                            64 + t.globalIndex(),
                            Atomics.add(data, t.globalIndex(), addends[(int) t.globalIndex() % 8])));
            for (int i = 0; i < 64; i++) {
                assertEquals(starts[i / 8] + addends[i % 8], data.get(i), starts[i / 8] + " + " + addends[i % 8]);
                assertEquals(starts[i / 8], data.get(64 + i));
            }
        }
    }

    @OnEveryDevice
    void largeStaticAndDynamicSharedMemoryDoNotOverlap(Context context) {
        assumeTrue(context.device().sharedBytesPerBlock() >= 61_000, "the device has too little shared memory");
        try (Allocation<Integer> memory = allocate(context, int.class, 4)) {
            DevicePtr<Integer> out = memory.pointer();
            run(context, Grid.blocks(1, 4).withSharedBytes(16), t -> {
                DevicePtr<Integer> fixed = t.shared(int.class, 15_000);
                DevicePtr<Integer> dynamic = t.dynamicShared(int.class);
                int i = t.threadIndex();
                dynamic.set(i, 100 * i);
                for (int j = i; j < 15_000; j += 4) fixed.set(j, j);
                t.barrier();
                out.set(i, fixed.get(14_999 - i) + fixed.get(i) + dynamic.get(3 - i));
            });
            assertArrayEquals(new int[] {15_299, 15_199, 15_099, 14_999}, read(context, memory));
        }
    }

    @OnEveryDevice
    void mergedChecksReportTheFirstIndexThatFails(Context context) {
        try (Allocation<Integer> memory = allocate(context, int.class, 10)) {
            DevicePtr<Integer> data = memory.pointer();
            Map.of(-1L, -1L, -2L, -1L, -5L, -4L, 7L, 10L, 8L, 11L, 9L, 10L, Long.MAX_VALUE, Long.MIN_VALUE)
                    .forEach((start, failing) -> {
                        long i = start;
                        KernelBody body =
                                _ -> data.set(0, data.get(i + 1) + data.get(i + 3) + data.get(i) + data.get(i + 2));
                        Throwable fault =
                                assertThrows(IndexOutOfBoundsException.class, () -> run(context, Grid.of(1), body));
                        assertEquals(
                                "Index " + failing + " out",
                                fault.getMessage().replaceAll("(?s).*(Index \\S+ out).*", "$1"));
                    });
        }
    }

    @OnEveryDevice
    void mergedChecksOfIntIndicesMissNone(Context context) {
        try (Allocation<Integer> memory = allocate(context, int.class, 10)) {
            DevicePtr<Integer> data = memory.pointer().plus(5);
            for (int i = -6; i <= 6; i++) {
                int at = i;
                int row = Integer.parseInt("3");
                KernelBody body =
                        _ -> data.set(0, data.get(at) + data.get(at + row) + data.get(at - 1) + data.get(at + 1));
                if (at - 1 >= -5 && at + row < 5) run(context, Grid.of(1), body);
                else assertThrows(IndexOutOfBoundsException.class, () -> run(context, Grid.of(1), body));
            }
        }
    }

    @OnEveryDevice
    void aLoopOfSeveralTripsAtOnceRunsEachTripOnce(Context context) {
        int[] table = {3, 1, 4, 1, 5, 9, 2, 6};
        int[] starts = {0, -7, Integer.MIN_VALUE, Integer.MAX_VALUE - 40};
        try (Allocation<Integer> memory = allocate(context, int.class, 128)) {
            DevicePtr<Integer> out = memory.pointer();
            run(context, Grid.of(128), t -> out.set(t.globalIndex(), walk(table, starts, (int) t.globalIndex())));
            assertArrayEquals(
                    IntStream.range(0, 128).map(i -> walk(table, starts, i)).toArray(), read(context, memory));
        }
    }

    private static int walk(int[] table, int[] starts, int thread) {
        int end = starts[thread % 4] + thread / 4;
        int hash = 1;
        int i = starts[thread % 4];
        for (; i < end; i += 3) {
            hash = 31 * hash + table[i & 7];
            if (hash % 17 == 0) break;
        }
        return hash ^ i;
    }

    @OnEveryDevice
    void aFaultInALoopOfBarriersEndsTheLaunch(Context context) {
        try (Allocation<Integer> memory = allocate(context, int.class, 40)) {
            DevicePtr<Integer> data = memory.pointer();
            for (int trips : new int[] {9, 10}) {
                KernelBody body = t -> {
                    for (int i = 0; i < trips; i++) {
                        data.set(t.threadIndex() + i, i);
                        t.barrier();
                    }
                };
                if (trips == 10)
                    assertThrows(IndexOutOfBoundsException.class, () -> run(context, Grid.blocks(1, 32), body));
                else run(context, Grid.blocks(1, 32), body);
                assertEquals(7, data.get(7));
            }
        }
    }

    @OnEveryDevice
    void aBarrierWaitsForAWarpThatShufflesAlone(Context context) {
        Features.assume(context, Feature.WARP_OPERATIONS);
        int warp = context.device().warpSize();
        try (Allocation<Integer> memory = allocate(context, int.class, 2 * warp)) {
            DevicePtr<Integer> out = memory.pointer();
            run(context, Grid.blocks(1, 2 * warp), t -> {
                DevicePtr<Integer> total = t.shared(int.class, 1);
                if (t.threadIndex() >= t.warpSize()) {
                    int sum = t.lane();
                    for (int mask = 1; mask < t.warpSize(); mask *= 2) sum += t.shuffleXor(sum, mask);
                    sum += Long.bitCount(t.ballot(t.lane() % 2 == 0));
                    if (t.lane() == 0) total.set(0, sum);
                }
                t.barrier();
                out.set(t.threadIndex(), total.get(0));
            });
            assertArrayEquals(
                    IntStream.range(0, 2 * warp).map(_ -> warp * warp / 2).toArray(), read(context, memory));
        }
    }
}
