package dev.merapi.runtime;

import static dev.merapi.error.ErrorCode.INVALID_VALUE;
import static dev.merapi.testing.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.merapi.kernel.DevicePtr;
import dev.merapi.testing.OnEveryDevice;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Stream;

class QueueTest {
    @OnEveryDevice
    void oneQueueRunsWhileAnotherIsBusy(Context context) {
        try (CommandQueue other = context.newQueue();
                Blocker blocker = new Blocker(context)) {
            DevicePtr<Integer> out =
                    context.allocate(int.class, 1, MemoryKind.DEVICE).pointer();
            Kernel increment = context.compile(_ -> out.set(0, out.get(0) + 1));
            other.launch(Grid.of(1), increment);
            assertEquals(1, out.get(0));
            blocker.block(context.queue());
            Event busy = context.queue().mark();
            other.launch(Grid.of(1), increment);
            assertEquals(2, out.get(0));
            assertFalse(busy.isDone());
            blocker.release();
            busy.await();
            assertTrue(busy.isDone());
        }
    }

    @OnEveryDevice
    void aQueueWaitsForAnEventAndTheCallerDoesNot(Context context) throws Exception {
        try (CommandQueue other = context.newQueue();
                Blocker blocker = new Blocker(context)) {
            DevicePtr<Integer> ints =
                    context.allocate(int.class, 2, MemoryKind.DEVICE).pointer();
            blocker.block(context.queue());
            context.queue().fill(ints, 5, 1);
            other.waitFor(context.queue().mark());
            other.copy(ints, ints.plus(1), 1);
            CompletableFuture<Void> done = other.mark().future();
            assertFalse(blocker.isReleased());
            blocker.assertWaitedForBy(done::join);
            assertEquals(5, ints.get(1));
        }
    }

    @OnEveryDevice
    void eventsOrderQueuesAndContextsAndOutliveTheirQueue(Context context) {
        DevicePtr<Integer> ints = Ints.zeros(context, 2);
        Event written;
        try (CommandQueue producer = context.newQueue()) {
            producer.fill(ints, 3, 1);
            written = producer.mark();
        }
        context.queue().waitFor(written);
        context.queue().copy(ints, ints.plus(1), 1);
        try (Context other = Context.open(context.device())) {
            Event copied = context.queue().mark();
            other.queue().waitFor(copied);
            assertTrue(copied.isDone());
            assertRefused(INVALID_VALUE, () -> other.queue().mark().since(copied), "another context");
        }
        assertEquals(3, ints.get(1));
    }

    @OnEveryDevice
    void eventsTellTheDevicesTime(Context context) {
        DevicePtr<Integer> ints = Ints.zeros(context, 1 << 20);
        Event start = context.queue().mark();
        context.queue().fill(ints, 1, 1 << 20);
        Event end = context.queue().mark();
        assertTrue(end.since(start).isPositive());
        assertEquals(Duration.ZERO, end.since(end));
    }

    /** The device's interval holds the pause and lies within the host's, however slow the machine is. */
    @OnEveryDevice
    void theDevicesTimeHasTheHostsUnit(Context context) throws Exception {
        Duration pause = Duration.ofMillis(30);
        try (Blocker blocker = new Blocker(context)) {
            long before = System.nanoTime();
            Event start = context.queue().mark();
            start.await();
            blocker.block(context.queue());
            Event end = context.queue().mark();
            Thread.sleep(pause);
            blocker.release();
            Duration onDevice = end.since(start);
            Duration onHost = Duration.ofNanos(System.nanoTime() - before);
            assertThat(onDevice).isBetween(pause.dividedBy(10), onHost.multipliedBy(10));
        }
    }

    @OnEveryDevice
    void aFuturesDependentMayCloseTheContext(Device device) {
        Context context = Context.open(device);
        context.queue().mark().future().thenRun(context::close).join();
        assertThrows(IllegalStateException.class, context::queue);
    }

    @OnEveryDevice
    void waitingVirtualThreadsLeaveTheirCarriersFree(Context context) throws Exception {
        int waiters = Runtime.getRuntime().availableProcessors() + 2;
        List<CommandQueue> queues =
                Stream.generate(context::newQueue).limit(waiters).toList();
        try (ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor();
                Blocker blocker = new Blocker(context)) {
            blocker.block(context.queue());
            Event busy = context.queue().mark();
            CountDownLatch started = new CountDownLatch(2 * waiters);
            for (CommandQueue queue : queues) {
                queue.waitFor(busy);
                for (Runnable wait : List.<Runnable>of(queue::finish, busy::await)) {
                    threads.execute(() -> {
                        started.countDown();
                        wait.run();
                    });
                }
            }
            started.await();
            assertFalse(threads.submit(busy::isDone).get());
        } finally {
            queues.forEach(CommandQueue::close);
        }
    }

    @OnEveryDevice
    void anInterruptEndsNoWaitAndIsKept(Context context) throws Exception {
        DevicePtr<Integer> ints = Ints.zeros(context, 1 << 20);
        for (Thread.Builder kind : List.of(Thread.ofPlatform(), Thread.ofVirtual())) {
            CompletableFuture<Boolean> kept = CompletableFuture.supplyAsync(
                    () -> {
                        Thread.currentThread().interrupt();
                        context.queue().fill(ints, 2, 1 << 20);
                        assertEquals(2, ints.get((1 << 20) - 1));
                        return Thread.interrupted();
                    },
                    kind::start);
            assertTrue(kept.get());
        }
    }

    @OnEveryDevice
    void aClosedQueueHasFinishedAndItsMemoryLivesOn(Context context) {
        CommandQueue queue = context.newQueue();
        DevicePtr<Integer> ints =
                queue.allocate(int.class, 1, MemoryKind.DEVICE).pointer();
        queue.fill(ints, 4, 1);
        queue.close();
        queue.close();
        assertSame(context, queue.context());
        assertArrayEquals(new int[] {4}, Ints.download(context, ints, 1));
        List<Runnable> uses = List.of(
                queue::finish,
                queue::mark,
                queue::nativeHandle,
                () -> queue.fill(ints, 1, 1),
                () -> queue.launch(Grid.of(1), _ -> {}),
                () -> queue.allocate(int.class, 1, MemoryKind.DEVICE),
                () -> queue.copy(MemorySegment.ofArray(new int[1]), ints));
        for (Runnable use : uses) assertThrows(IllegalStateException.class, use::run);
    }

    @OnEveryDevice
    void onceItsHandleIsOutHostAccessWaitsForAllThatIsOnAQueue(Context context) throws Exception {
        try (CommandQueue queue = context.newQueue();
                Blocker blocker = new Blocker(context)) {
            DevicePtr<Integer> untouched =
                    context.allocate(int.class, 1, MemoryKind.DEVICE).pointer();
            assertEquals(context.device().id().matches("cpu|sim.*"), queue.nativeHandle() == 0);
            blocker.block(queue);
            blocker.assertWaitedForBy(() -> untouched.get(0));
        }
    }
}
