package dev.merapi.service;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.merapi.algorithm.DeviceRange;
import dev.merapi.algorithm.DeviceSpan;
import dev.merapi.algorithm.DeviceVector;
import dev.merapi.algorithm.Multisets;
import dev.merapi.internal.report.StatusBlock;
import dev.merapi.internal.runtime.lifetime.Waits;
import dev.merapi.kernel.Atomics;
import dev.merapi.kernel.DevicePtr;
import dev.merapi.runtime.CommandQueue;
import dev.merapi.runtime.Context;
import dev.merapi.runtime.Device;
import dev.merapi.runtime.Event;
import dev.merapi.runtime.Graph;
import dev.merapi.runtime.Grid;
import dev.merapi.runtime.MemoryKind;
import dev.merapi.testing.OnEveryDevice;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.function.Executable;

/** A fault follows the memory that it spoilt. */
@Timeout(value = 300, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class FaultFlowTest {
    private static int unless(int fault, int value) {
        if (fault != 0) throw new IllegalArgumentException("fault " + fault + ".");
        return value;
    }

    private static DeviceRange<Integer> failing(DeviceRange<Integer> in, int fault) {
        return in.map(x -> unless(fault, x));
    }

    private static void assertFault(int fault, Executable wait) {
        assertThat(assertThrows(IllegalArgumentException.class, wait)).hasMessageStartingWith("fault " + fault + ".");
    }

    private static DeviceVector<Integer> of(Context context, int... values) {
        return DeviceVector.of(context, values);
    }

    @OnEveryDevice
    void moreFaultsThanAQueueHasSlotsEachReachTheirOwnReader(Context context) {
        int count = context.device().id().startsWith("sim") ? 40 : 2 * StatusBlock.RING_SLOTS + 50;
        try (DeviceVector<Integer> in = of(context, 1, 2, 3)) {
            List<DeviceVector<Integer>> results = IntStream.range(0, count)
                    .mapToObj(i -> failing(in, i % 3 == 0 ? 0 : i).toVector())
                    .toList();
            for (int i = count - 1; i >= 0; i--) {
                try (DeviceVector<Integer> result = results.get(i)) {
                    if (i % 3 == 0) assertEquals(List.of(1, 2, 3), result.toList());
                    else assertFault(i, result::toList);
                }
            }
        }
    }

    @OnEveryDevice
    void aLoneFaultIsFoundWhereverItLiesAmongSoundCalls(Context context) {
        int calls = context.device().id().startsWith("sim") ? 4 : StatusBlock.RING_SLOTS / 3;
        try (DeviceVector<Integer> a = of(context, 1, 2);
                DeviceVector<Integer> b = of(context, 0, 0)) {
            for (int faulty : new int[] {-1, 0, calls - 1, 0, calls / 2, -1, calls - 1}) {
                for (int i = 0; i < calls; i++) failing(a, i == faulty ? 7 : 0).copyTo(b);
                if (faulty >= 0) assertFault(7, context.queue()::finish);
                context.queue().finish();
            }
            assertEquals(List.of(1, 2), b.toList());
        }
    }

    @OnEveryDevice
    void aNewVectorThrowsAtEveryReadUntilAllOfItIsOverwritten(Context context) {
        try (DeviceVector<Integer> in = of(context, 1, 2, 3, 4);
                DeviceVector<Integer> spoilt = failing(in, 1).toVector()) {
            List<Executable> reads = List.of(
                    spoilt::toList,
                    () -> spoilt.get(0),
                    () -> spoilt.pointer().get(0),
                    () -> spoilt.slice(0, 1).reduce(0, Integer::sum),
                    () -> in.map(x -> x + spoilt.get(0)).toIntArray(),
                    () -> context.queue().copy(spoilt.pointer(), MemorySegment.ofArray(new int[1])),
                    () -> Waits.join(context.queue().copyAsync(spoilt.pointer(), MemorySegment.ofArray(new int[1]))));
            reads.forEach(read -> assertFault(1, read));
            spoilt.slice(0, 3).fill(7);
            spoilt.append(9);
            reads.forEach(read -> assertFault(1, read));
            spoilt.set(3, 8);
            assertEquals(List.of(7, 7, 7, 8, 9), spoilt.toList());
        }
    }

    @OnEveryDevice
    void aFaultSpoilsTheSliceThatWasWrittenAndNothingThatWasRead(Context context) {
        try (DeviceVector<Integer> in = of(context, 1, 2);
                DeviceVector<Integer> out = of(context, 5, 6, 7, 8)) {
            Threads.runElsewhere(() -> failing(in, 1).copyTo(out.slice(0, 2)));
            assertEquals(List.of(1, 2), in.toList());
            assertEquals(List.of(7, 8), out.slice(2, 4).toList());
            assertFault(1, () -> out.get(1));
            assertEquals(4, out.toList().size());
        }
    }

    @OnEveryDevice
    void aFinishThrowsTheFirstFaultAndTheOthersStillSpoilTheirMemory(Context context) {
        try (DeviceVector<Integer> in = of(context, 1, 2);
                DeviceVector<Integer> first = of(context, 0, 0);
                DeviceVector<Integer> second = of(context, 0, 0)) {
            failing(in, 1).copyTo(first);
            failing(in, 2).copyTo(second);
            assertFault(1, context.queue()::finish);
            context.queue().finish();
            assertEquals(2, first.toList().size());
            assertFault(2, second::toList);
            assertEquals(2, second.toList().size());
        }
    }

    @OnEveryDevice
    void anEventThrowsOnlyTheFaultsUpToItsMark(Context context) {
        try (DeviceVector<Integer> in = of(context, 1, 2)) {
            Event sound = context.queue().mark();
            in.forEach(x -> unless(1, x));
            Event spoilt = context.queue().mark();
            in.forEach(x -> unless(2, x));
            for (Event end = context.queue().mark(); !end.isDone(); ) Thread.onSpinWait();
            sound.await();
            assertFault(1, spoilt::await);
            assertFault(2, context.queue()::finish);
        }
    }

    @OnEveryDevice
    void aLoopThatRepeatsOneMistakeHasOneFault(Context context) {
        try (DeviceVector<Integer> out = of(context, 0, 0)) {
            for (int round = 1; round <= 100; round++) {
                int fault = round;
                context.queue().launch(Grid.of(1), _ -> out.set(0, unless(fault, 1)));
            }
            assertFault(1, () -> out.get(0));
            assertEquals(0, out.get(1));
        }
    }

    @OnEveryDevice
    void usersOwnKernelsAndCopiesPassAFaultOnAcrossQueues(Context context) {
        DevicePtr<Integer> a = context.allocate(int.class, 1, MemoryKind.DEVICE).pointer();
        DevicePtr<Integer> b = context.allocate(int.class, 1, MemoryKind.DEVICE).pointer();
        DevicePtr<Integer> c = context.allocate(int.class, 1, MemoryKind.DEVICE).pointer();
        try (CommandQueue first = context.newQueue();
                CommandQueue second = context.newQueue()) {
            int fault = 1;
            Threads.runElsewhere(() -> {
                first.launch(Grid.of(1), t -> a.set(0, unless(fault + t.threadIndex(), 1)));
                second.waitFor(first.mark());
                second.copy(a, b, 1);
                second.launch(Grid.of(1), _ -> c.set(0, b.get(0)));
            });
            assertFault(1, () -> c.get(0));
            assertFault(1, () -> b.get(0));
            assertFault(1, () -> a.get(0));
        }
    }

    @OnEveryDevice
    void eachReplayOfAGraphHasItsOwnOutcome(Context context) {
        try (DeviceVector<Integer> in = of(context, 0);
                DeviceVector<Integer> out = of(context, 0);
                Graph step = context.record(commands -> {
                    commands.fill(out.pointer(), 0, 1);
                    commands.launch(Grid.of(1), _ -> out.set(0, unless(in.get(0), 5)));
                })) {
            List<DeviceVector<Integer>> results = new ArrayList<>();
            for (int round = 0; round < 8; round++) {
                in.fill(round % 2 * round);
                for (int again = 0; again <= round % 3; again++) context.queue().replay(step);
                results.add(out.toVector());
            }
            Threads.runElsewhere(() -> {
                for (int round = 0; round < 8; round++) {
                    if (round % 2 == 0)
                        assertEquals(List.of(5), results.get(round).toList());
                    else assertFault(round, results.get(round)::toList);
                }
            });
            assertFault(1, context.queue()::finish);
        }
    }

    @OnEveryDevice
    void aKernelThatWaitsForWhatAFaultedOneWasToWriteEnds(Context context) {
        try (DeviceVector<Integer> flag = of(context, 0, 1)) {
            DevicePtr<Integer> set = flag.pointer();
            context.queue().launch(Grid.of(1), _ -> set.set(0, unless(set.get(1), 1)));
            context.queue().launch(Grid.of(1), _ -> {
                while (Atomics.load(set, 0) == 0) Atomics.fence();
            });
            assertFault(1, context.queue()::finish);
        }
    }

    private static int collatzSteps(long start) {
        int steps = 0;
        for (long x = start; x != 1; steps++) x = x % 2 == 0 ? x / 2 : 3 * x + 1;
        return steps;
    }

    @OnEveryDevice
    void aLoopThatOnlyItsDataEndsIsEndedOnSpoiltData(Context context) {
        try (DeviceVector<Integer> in = of(context, 6, 27);
                DeviceVector<Integer> starts = of(context, 0, 0)) {
            for (int fault = 0; fault < 2; fault++) {
                starts.fill(0);
                failing(in, fault).copyTo(starts);
                Supplier<List<Integer>> steps =
                        () -> starts.map(x -> collatzSteps(x)).toList();
                if (fault == 0) assertEquals(List.of(8, 111), steps.get());
                else assertFault(fault, steps::get);
            }
            starts.fill(0);
            failing(in, 2).copyTo(starts);
            in.sort((a, b) -> collatzSteps(starts.get(a % 2)) - collatzSteps(starts.get(b % 2)));
            assertFault(2, in::toList);
            assertThat(in.toList()).containsExactlyInAnyOrder(6, 27);
        }
    }

    @OnEveryDevice
    void whateverWritesAllOfASpoiltVectorMakesItSound(Context context) {
        try (DeviceVector<Integer> in = of(context, 1, 2)) {
            List<Consumer<DeviceVector<Integer>>> writers = List.of(
                    out -> in.filter(x -> x > 0).compactTo(out),
                    out -> Multisets.union(in, in, Integer::compare, out),
                    out -> {
                        try (Graph graph = context.record(commands -> {
                            commands.fill(out.pointer(), 1, 2);
                            commands.launch(Grid.of(1), _ -> out.set(1, out.get(0) + 1));
                        })) {
                            context.queue().replay(graph);
                        }
                    });
            for (Consumer<DeviceVector<Integer>> writer : writers) {
                try (DeviceVector<Integer> spoilt = failing(in, 1).toVector()) {
                    assertFault(1, spoilt::toList);
                    writer.accept(spoilt);
                    assertEquals(List.of(1, 2), spoilt.toList());
                }
            }
        }
    }

    @OnEveryDevice
    void aMergeWhoseComparatorThrowsLeavesAPermutation(Context context) {
        try (DeviceVector<Integer> left = of(context, 1, 3, 5, 7);
                DeviceVector<Integer> right = of(context, 2, 4, 6);
                DeviceVector<Integer> out = of(context, new int[7])) {
            Multisets.merge(left, right, (a, b) -> unless(a == 5 || b == 5 ? 1 : 0, a - b), out);
            assertFault(1, out::toList);
            assertThat(out.toList()).containsExactlyInAnyOrder(1, 2, 3, 4, 5, 6, 7);
        }
    }

    @Test
    void faultsOnCountlessSlicesAreJoinedAndNoneIsLost() {
        int rows = 20_000;
        try (Context context = Context.open(Device.named("cpu"));
                DeviceVector<Integer> all = DeviceVector.allocate(context, int.class, 2L * rows)) {
            IntFunction<DeviceSpan<Integer>> row = index -> all.slice(2L * index, 2L * index + 1);
            Threads.runElsewhere(() -> IntStream.range(0, rows)
                    .forEach(i -> failing(row.apply(i), 1).copyTo(row.apply(i))));
            List<DeviceVector<Integer>> copies = IntStream.range(0, rows / 7)
                    .mapToObj(i -> row.apply(7 * i).toVector())
                    .toList();
            copies.forEach(copy -> assertFault(1, copy::toList));
            int pieces = 0;
            for (int i = 0; i < rows; i++) {
                try {
                    assertEquals(0, row.apply(i).get(0));
                } catch (IllegalArgumentException _) {
                    pieces++;
                }
            }
            assertThat(pieces).isBetween(100, rows / 3);
            try {
                context.queue().finish();
            } catch (IllegalArgumentException _) {
                // Whether a fault is left that nobody has been given depends on which were joined.
            }
        }
    }

    @OnEveryDevice
    void aFaultStaysWithItsVectorWhenItsQueueCloses(Context context) {
        try (DeviceVector<Integer> in = of(context, 1, 2)) {
            context.queue().finish();
            CommandQueue queue = context.newQueue();
            DeviceVector<Integer> first = failing(in.on(queue), 1).toVector();
            DeviceVector<Integer> second = failing(in.on(queue), 2).toVector();
            assertFault(1, queue::close);
            assertFault(2, () -> second.get(0));
            assertFault(1, () -> in.zip(first, Integer::sum).toList());
        }
    }
}
