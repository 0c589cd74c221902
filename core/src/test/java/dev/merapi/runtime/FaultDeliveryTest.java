package dev.merapi.runtime;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.merapi.algorithm.DeviceVector;
import dev.merapi.internal.report.StatusBlock;
import dev.merapi.kernel.Atomics;
import dev.merapi.kernel.DevicePtr;
import dev.merapi.testing.OnEveryDevice;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Who gets a kernel's fault, among threads, queues and futures. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class FaultDeliveryTest {
    @AutoClose
    private final ExecutorService otherThread = Executors.newSingleThreadExecutor();

    private Throwable thrownOnOtherThreadBy(Runnable call) {
        return CompletableFuture.runAsync(call, otherThread)
                .handle((_, failure) -> failure == null ? null : failure.getCause())
                .join();
    }

    private static void fault(Commands commands) {
        DevicePtr<Integer> none = DevicePtr.ofNull(int.class);
        commands.launch(Grid.of(1), _ -> none.set(0, 1));
    }

    @OnEveryDevice
    void theLaunchingThreadGetsItsFaultOnceThoughAnotherWaitedFirst(Context context) {
        CommandQueue queue = context.queue();
        try (Graph graph = context.record(FaultDeliveryTest::fault)) {
            for (Runnable launch : new Runnable[] {() -> fault(queue), () -> queue.replay(graph)}) {
                launch.run();
                assertInstanceOf(IndexOutOfBoundsException.class, thrownOnOtherThreadBy(queue::finish));
                assertNull(thrownOnOtherThreadBy(queue::finish));
                assertThrows(IndexOutOfBoundsException.class, queue::finish);
                queue.finish();
            }
        }
    }

    @OnEveryDevice
    void aThreadWhoseKernelsEndedWellGetsNoFaultThatAnotherHasTaken(Context context) {
        CommandQueue queue = context.queue();
        queue.launch(Grid.of(1), _ -> {});
        queue.finish();
        assertInstanceOf(IndexOutOfBoundsException.class, thrownOnOtherThreadBy(() -> {
            fault(queue);
            queue.finish();
        }));
        queue.finish();
    }

    @OnEveryDevice
    void aFaultingPipelineNeverReturnsWhileAnotherThreadKeepsWaiting(Device device) {
        AtomicBoolean stop = new AtomicBoolean();
        try (Context context = Context.open(device)) {
            DeviceVector<Integer> numbers = DeviceVector.of(context, new int[] {1, 0, 2});
            CompletableFuture<Void> waiter = CompletableFuture.runAsync(
                    () -> {
                        while (!stop.get()) {
                            try {
                                context.queue().finish();
                            } catch (ArithmeticException _) {
                                // It shares the queue, and so its faults.
                            }
                        }
                    },
                    otherThread);
            try {
                for (int round = 0; round < 200; round++) {
                    assertThrows(
                            ArithmeticException.class,
                            () -> numbers.map(x -> 10 / x).reduce(0, Integer::sum));
                    assertThrows(ArithmeticException.class, () -> numbers.removeIf(x -> 10 / x > 5));
                }
            } finally {
                stop.set(true);
                waiter.join();
            }
            assertEquals(3, numbers.size());
        }
    }

    @OnEveryDevice
    void pooledMemoryBringsNoFaultFromItsLastOwnersQueue(Device device) {
        try (Context context = Context.open(device);
                CommandQueue first = context.newQueue();
                CommandQueue second = context.newQueue()) {
            first.allocate(int.class, 1000, MemoryKind.DEVICE).close();
            first.finish();
            DevicePtr<Integer> reused =
                    second.allocate(int.class, 1000, MemoryKind.DEVICE).pointer();
            assertEquals(1, context.pool().statistics().hits());
            fault(first);
            for (Event end = first.mark(); !end.isDone(); ) Thread.onSpinWait();
            assertEquals(0, reused.get(0));
            assertThrows(IndexOutOfBoundsException.class, first::finish);
        }
    }

    @OnEveryDevice
    void aCancelledFutureLeavesTheFaultAndLetsTheContextClose(Device device) {
        try (Context context = Context.open(device)) {
            try (Blocker blocker = new Blocker(context)) {
                // Loading a kernel may wait for those that run.
                fault(context.queue());
                assertThrows(IndexOutOfBoundsException.class, context.queue()::finish);
                blocker.block(context.queue());
                fault(context.queue());
                for (int i = 0; i < 100; i++) context.queue().mark().future().cancel(false);
            }
            assertThrows(IndexOutOfBoundsException.class, context::close);
        }
    }

    @OnEveryDevice
    void aFutureThatTimesOutStopsNoWorkAndLeavesTheFaultToTheNextWait(Device device) {
        try (Context context = Context.open(device);
                Blocker blocker = new Blocker(context)) {
            CommandQueue queue = context.queue();
            DevicePtr<Integer> ints = Ints.upload(context, 0);
            // Loading a kernel may wait for those that run.
            queue.fill(ints, 1, 1);
            fault(queue);
            assertThrows(IndexOutOfBoundsException.class, queue::finish);
            blocker.block(queue);
            queue.fill(ints, 7, 1);
            fault(queue);
            CompletableFuture<Void> late = queue.mark().future().orTimeout(1, TimeUnit.MILLISECONDS);
            assertInstanceOf(
                    TimeoutException.class,
                    assertThrows(CompletionException.class, late::join).getCause());
            blocker.release();
            assertThrows(IndexOutOfBoundsException.class, queue::finish);
            assertEquals(7, ints.get(0));
        }
    }

    @OnEveryDevice
    void aCopyWhoseFutureFailsGivesItsMemoryBack(Device device) {
        try (Context context = Context.open(device);
                Allocation<Integer> ints = context.allocate(int.class, 1000, MemoryKind.DEVICE)) {
            fault(context.queue());
            var copy = context.queue().copyAsync(ints.pointer(), MemorySegment.ofArray(new int[1000]));
            assertThrows(CompletionException.class, copy::join);
            assertEquals(0, context.pool().statistics().usedBytes());
        }
    }

    @Test
    void aDeviceWithNoHostMemoryKeepsFaultsApartAndEndsAKernelThatPollsSpoiltMemory() {
        try (Context context = new RiggedDevice().openPoor()) {
            DeviceVector<Integer> numbers = DeviceVector.of(context, new int[] {0, 4});
            for (int round = 0; round < StatusBlock.RING_SLOTS + 9; round++) {
                int spoilt = round % 7 == 0 ? 1 : 0;
                try (DeviceVector<Integer> result =
                        numbers.map(x -> 10 / (x + 1 - spoilt)).toVector()) {
                    if (spoilt == 0) assertEquals(List.of(10, 2), result.toList());
                    else assertThrows(ArithmeticException.class, result::toList);
                }
            }
            DevicePtr<Integer> flag = numbers.pointer();
            context.queue().launch(Grid.of(1), _ -> flag.set(0, 1 / flag.get(0)));
            context.queue().launch(Grid.of(1), _ -> {
                while (Atomics.load(flag, 0) == 0) Atomics.fence();
            });
            assertThrows(ArithmeticException.class, context.queue()::finish);
        }
    }

    static final class Checked extends Exception {
        private static final long serialVersionUID = 1L;
    }

    @SuppressWarnings("unchecked") // as Kotlin throws
    private static <E extends Throwable> void sneak(Throwable exception) throws E {
        throw (E) exception;
    }

    @OnEveryDevice
    void aCheckedExceptionIsAFaultLikeAnyOther(Device device) {
        Context context = Context.open(device);
        DevicePtr<Integer> ints = Ints.zeros(context, 1);
        for (int threads : new int[] {8, 5000}) {
            context.queue().launch(Grid.of(threads), _ -> sneak(new Checked()));
            assertThrows(Checked.class, context.queue()::finish);
        }
        context.queue().launch(Grid.of(1), _ -> sneak(new Checked()));
        assertThrows(Checked.class, context::close);
        assertThrows(IllegalStateException.class, () -> ints.get(0));
    }
}
