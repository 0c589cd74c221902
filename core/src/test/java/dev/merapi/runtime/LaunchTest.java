package dev.merapi.runtime;

import static dev.merapi.error.ErrorCode.INVALID_ARGUMENT_INDEX;
import static dev.merapi.error.ErrorCode.INVALID_GRID;
import static dev.merapi.error.ErrorCode.INVALID_VALUE;
import static dev.merapi.error.ErrorCode.UNSUPPORTED_CODE;
import static dev.merapi.testing.Refusals.assertRefused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.merapi.internal.runtime.RuntimeContext;
import dev.merapi.internal.runtime.device.Counters;
import dev.merapi.kernel.Atomics;
import dev.merapi.kernel.DevicePtr;
import dev.merapi.kernel.KernelBody;
import dev.merapi.kernel.KernelThread;
import dev.merapi.testing.Features;
import dev.merapi.testing.OnEveryDevice;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class LaunchTest {
    @OnEveryDevice
    void exactlyTheThreadsThatWereAskedForRun(Context context) {
        for (int count : new int[] {0, 1, 7, 257, 2049}) {
            DevicePtr<Integer> runs = Ints.zeros(context, count + 1);
            context.queue().launch(Grid.of(count), t -> Atomics.add(runs, t.globalIndex(), (int) t.globalSize()));
            int[] expected = new int[count + 1];
            Arrays.fill(expected, 0, count, count);
            assertArrayEquals(expected, Ints.download(context, runs, count + 1));
        }
    }

    @OnEveryDevice
    void gridsOfTwoAndThreeDimensionsCoverEachPointOnce(Context context) {
        Map<Grid, Integer> points = Map.of(
                Grid.of(37, 11),
                407,
                Grid.of(1, 300),
                300,
                Grid.of(3, 5, 70),
                1050,
                Grid.blocks(3, 2, 8, 4),
                192,
                Grid.blocks(2, 1, 3, 4, 3, 2),
                144,
                Grid.of(5, 0),
                0);
        points.forEach((grid, count) -> {
            DevicePtr<Integer> runs = Ints.zeros(context, count + 1);
            context.queue()
                    .launch(
                            grid,
                            t -> Atomics.add(
                                    runs,
                                    (t.globalIndexZ() * t.globalSizeY() + t.globalIndexY()) * t.globalSize()
                                            + t.globalIndex(),
                                    1));
            int[] expected = new int[count + 1];
            Arrays.fill(expected, 0, count, 1);
            assertArrayEquals(expected, Ints.download(context, runs, count + 1), grid::toString);
        });
    }

    @OnEveryDevice
    void aBlockGetsAllTheDynamicSharedMemoryThatThereIs(Context context) {
        DevicePtr<Integer> out = Ints.zeros(context, 2);
        int bytes = context.device().sharedBytesPerBlock() - 1024;
        context.queue().launch(Grid.blocks(1, 2).withSharedBytes(bytes), t -> {
            DevicePtr<Integer> end = t.dynamicShared(int.class).plus(bytes / 4);
            end.set(-1 - t.threadIndex(), 10 + t.threadIndex());
            t.barrier();
            out.set(t.threadIndex(), end.get(t.threadIndex() - 2));
        });
        assertArrayEquals(new int[] {11, 10}, Ints.download(context, out, 2));
    }

    @OnEveryDevice
    void independentThreadsMayNotCooperate(Context context) {
        assertRefused(
                INVALID_GRID,
                () -> context.queue().launch(Grid.of(64), KernelThread::barrier),
                "barrier",
                "Grid.blocks");
        Features.assume(context, Feature.WARP_OPERATIONS);
        DevicePtr<Integer> out = Ints.zeros(context, 1);
        assertRefused(
                INVALID_GRID,
                () -> context.queue().launch(Grid.of(64), t -> out.set(0, t.shuffle(t.lane(), 0))),
                "warp operation");
    }

    @OnEveryDevice
    void aGridThatIsLongAlongYOrZGetsBlocksThatFit(Context context) {
        assumeFalse(context.device().id().startsWith("sim"), "the simulator is too slow for grids of this size");
        for (int[] sides : new int[][] {{1024, 70_000, 1}, {33, 3_000_000, 1}, {1024, 1, 70_000}}) {
            DevicePtr<Integer> rows = Ints.zeros(context, 1);
            int last = sides[0] - 1;
            context.queue().launch(Grid.of(sides[0], sides[1], sides[2]), t -> {
                if (t.globalIndex() == last) Atomics.add(rows, 0, 1);
            });
            assertEquals(sides[1] * sides[2], rows.get(0));
        }
    }

    @OnEveryDevice
    void impossibleGridsAreRefused(Context context) {
        Device device = context.device();
        List<Supplier<Grid>> grids = List.of(
                () -> Grid.of(-1),
                () -> Grid.of(1, -1),
                () -> Grid.of(Long.MAX_VALUE),
                () -> Grid.blocks(1, 0),
                () -> Grid.blocks(-1, 1),
                () -> Grid.blocks(1L << 40, 1),
                () -> Grid.blocks(1, device.maxBlockSize() + 1),
                () -> Grid.blocks(1, 1, device.maxBlockSize(), 2),
                () -> Grid.blocks(1, 1, 1, Integer.MAX_VALUE, Integer.MAX_VALUE, Integer.MAX_VALUE),
                () -> Grid.of(1).withSharedBytes(-1),
                () -> Grid.blocks(1, 1).withSharedBytes(device.sharedBytesPerBlock() + 1));
        for (Supplier<Grid> grid : grids)
            assertRefused(INVALID_GRID, () -> context.queue().launch(grid.get(), _ -> {}));
        assertThrows(NullPointerException.class, () -> context.queue().launch(null, _ -> {}));
        assertThrows(NullPointerException.class, () -> context.queue().launch(Grid.of(1), (KernelBody) null));
    }

    @OnEveryDevice
    void aLambdaCompilesOnceWhateverItCaptures(Context context) {
        DevicePtr<Integer> out = Ints.zeros(context, 40);
        Counters before = RuntimeContext.of(context).counters();
        for (int i = 1; i <= 40; i++) {
            int value = i;
            context.queue().launch(Grid.of(41 - i), t -> out.set(t.globalIndex(), value));
        }
        Counters spent = RuntimeContext.of(context).counters().since(before);
        assertEquals(1, spent.compiles());
        assertEquals(40, spent.launches());
        assertArrayEquals(IntStream.range(0, 40).map(i -> 40 - i).toArray(), Ints.download(context, out, 40));
    }

    @OnEveryDevice
    void aCapturedArrayIsReadAtEachLaunch(Context context) {
        DevicePtr<Integer> out = Ints.zeros(context, 3);
        int[] large = new int[50_000];
        boolean[] flags = new boolean[3];
        double[] none = {};
        for (int i = 0; i < 3; i++) {
            int round = i;
            large[49_999] = 10 * (round + 1);
            flags[2] = round == 1;
            context.queue()
                    .launch(
                            Grid.of(1),
                            _ -> out.set(
                                    round, large[49_999] + (flags[2] ? 1 : 0) + (none.length > 0 ? (int) none[0] : 0)));
        }
        large[49_999] = -1;
        assertArrayEquals(new int[] {10, 21, 30}, Ints.download(context, out, 3));
    }

    @OnEveryDevice
    void aCompiledLambdaIsAKernelWithoutArguments(Context context) {
        DevicePtr<Integer> out = Ints.zeros(context, 1);
        Kernel kernel = context.compile(_ -> Atomics.add(out, 0, 1));
        context.queue().launch(Grid.of(10), kernel);
        context.queue().launch(Grid.blocks(2, 3), kernel);
        assertEquals(16, out.get(0));
        assertEquals(0, kernel.argumentCount());
        assertRefused(INVALID_ARGUMENT_INDEX, () -> kernel.withArgument(0, 1));
        assertRefused(UNSUPPORTED_CODE, () -> context.compile(_ -> System.out.println()));
        try (Context other = Context.open(context.device())) {
            assertRefused(INVALID_VALUE, () -> other.queue().launch(Grid.of(1), kernel), "another context");
        }
    }

    @Test
    void aWarmLaunchIsOneDriverCall() {
        RiggedDevice rig = new RiggedDevice();
        try (Context context = rig.open()) {
            DevicePtr<Integer> out = Ints.zeros(context, 1);
            KernelBody body = _ -> out.set(0, out.get(0) + 1);
            context.queue().launch(Grid.of(1), body);
            int before = rig.calls.get();
            for (int i = 0; i < 10; i++) context.queue().launch(Grid.of(1), body);
            assertEquals(10, rig.calls.get() - before);
            assertEquals(11, out.get(0));
        }
    }
}
