package dev.merapi.internal.driver.cpu;

import static dev.merapi.internal.emit.jvm.ProcessMemory.ALL;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.merapi.error.ErrorCode;
import dev.merapi.internal.driver.DriverContext;
import dev.merapi.internal.driver.DriverDevice;
import dev.merapi.internal.driver.DriverQueue;
import dev.merapi.internal.driver.DriverVirtualMemory;
import dev.merapi.internal.driver.Placement;
import dev.merapi.kernel.Atomics;
import dev.merapi.kernel.DevicePtr;
import dev.merapi.runtime.Context;
import dev.merapi.runtime.Device;
import dev.merapi.runtime.Grid;
import dev.merapi.runtime.MemoryKind;
import dev.merapi.testing.Refusals;
import java.io.IOException;
import java.lang.foreign.ValueLayout;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class HostDriverTest {
    @Test
    void commandsRunInOrderWithNobodyWaitingForThem() {
        CommandRunner timeline = new CommandRunner();
        Semaphore gate = new Semaphore(0);
        Semaphore done = new Semaphore(0);
        List<Integer> order = new ArrayList<>();
        long first = timeline.submit(gate::acquireUninterruptibly, false);
        for (int i = 0; i < 1000; i++) {
            int command = i;
            timeline.submit(() -> order.add(command), i % 2 == 0);
        }
        timeline.submit(done::release, false);
        assertFalse(timeline.isDone(first));
        gate.release();
        done.acquireUninterruptibly();
        assertEquals(IntStream.range(0, 1000).boxed().toList(), order);
    }

    @Test
    void threadsOfBothKindsShareATimeline() throws InterruptedException {
        CommandRunner timeline = new CommandRunner();
        int[] count = {0};
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < 8; i++) {
            threads.add((i % 2 == 0 ? Thread.ofVirtual() : Thread.ofPlatform()).start(() -> {
                for (int round = 0; round < 200; round++) {
                    long ticket = timeline.submit(() -> count[0]++, round % 5 == 0);
                    if (round % 3 == 0) timeline.await(ticket);
                }
            }));
        }
        for (Thread thread : threads) thread.join();
        timeline.await(timeline.latest());
        assertEquals(1600, count[0]);
    }

    @Test
    void aCommandsFailureIsReportedOnceAndTheQueueGoesOn() {
        CommandRunner timeline = new CommandRunner();
        timeline.submit(() -> Objects.checkIndex(7, 3), false);
        Refusals.assertRefused(ErrorCode.DRIVER_ERROR, () -> timeline.await(timeline.latest()), "Index 7");
        boolean[] ran = {false};
        timeline.await(timeline.submit(() -> ran[0] = true, false));
        assertTrue(ran[0]);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aFullBacklogHoldsUpItsSubmitterAndNoQuestion(boolean virtual) throws InterruptedException {
        CommandRunner timeline = new CommandRunner();
        Semaphore gate = new Semaphore(0);
        timeline.submit(gate::acquireUninterruptibly, false);
        boolean[] keptInterrupt = {false};
        Thread submitter = (virtual ? Thread.ofVirtual() : Thread.ofPlatform()).start(() -> {
            Thread.currentThread().interrupt();
            for (int i = 0; i < CommandRunner.MAX_BACKLOG + 10; i++) timeline.submit(() -> {}, true);
            keptInterrupt[0] = Thread.interrupted();
        });
        while (submitter.isAlive()
                && (timeline.latest() < CommandRunner.MAX_BACKLOG || submitter.getState() != Thread.State.WAITING))
            Thread.sleep(1);
        assertEquals(CommandRunner.MAX_BACKLOG, timeline.latest());
        assertFalse(new HostEvent(timeline, false).isDone());
        gate.release();
        submitter.join();
        assertTrue(keptInterrupt[0]);
        timeline.await(CommandRunner.MAX_BACKLOG + 11);
    }

    @Test
    void fullQueuesThatWaitForEachOthersEventsGoOn() throws InterruptedException {
        List<HostQueue> queues = List.of(new HostQueue(), new HostQueue());
        CommandRunner held = new CommandRunner();
        Semaphore gate = new Semaphore(0);
        held.submit(gate::acquireUninterruptibly, false);
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < 2; i++) {
            HostQueue own = queues.get(i);
            HostQueue other = queues.get(1 - i);
            own.waitFor(new HostEvent(held, false));
            threads.add(Thread.ofPlatform().unstarted(() -> {
                for (int round = 0; round < 2 * CommandRunner.MAX_BACKLOG; round++) {
                    own.mark(true);
                    own.waitFor(other.mark(false));
                }
                own.finish();
            }));
        }
        threads.forEach(Thread::start);
        for (Thread thread : threads) {
            while (thread.getState() != Thread.State.WAITING) Thread.sleep(1);
        }
        assertFalse(queues.getFirst().isIdle());
        gate.release();
        for (Thread thread : threads) thread.join();
    }

    @Test
    void everyItemOfAJobIsDoneOnce() {
        for (int items : new int[] {1, 2, 7, 1000}) {
            AtomicIntegerArray counts = new AtomicIntegerArray(items);
            Cores.share(items, () -> (from, to) -> {
                for (long item = from; item < to; item++) counts.incrementAndGet((int) item);
                return true;
            });
            for (int item = 0; item < items; item++) assertEquals(1, counts.get(item));
        }
        assertThrows(
                IndexOutOfBoundsException.class,
                () -> Cores.share(100, () -> (from, to) -> Objects.checkIndex(to, 100) > 0));
    }

    @Test
    void aGridOfOneBlockForEachCoreRunsAllAtOnce() {
        try (Context context = Context.open(Device.named("cpu"))) {
            int cores = context.device().units();
            DevicePtr<Integer> arrived =
                    context.allocate(int.class, 1, MemoryKind.DEVICE).pointer();
            context.queue().launch(Grid.blocks(cores, 1), _ -> {
                Atomics.add(arrived, 0, 1);
                while (Atomics.load(arrived, 0) < cores) Atomics.fence();
            });
            assertEquals(cores, arrived.get(0));
        }
    }

    @Test
    void aLargeFillAndCopyReachExactlyTheirBytes() {
        int count = 1_500_001;
        try (DriverContext context = new CpuDriver().devices().getFirst().open();
                DriverQueue queue = context.newQueue()) {
            long memory = context.allocate(Placement.DEVICE, 4L * count + 4);
            assertEquals(0, memory % 256);
            queue.fill(memory, 0, 1, 4L * count + 4);
            queue.fill(memory + 2, 0x1234, 2, count);
            queue.copy(memory + 2 + 2L * count, memory + 2, 2L * count);
            queue.finish();
            short[] values = ALL.asSlice(memory, 4L * count + 4).toArray(ValueLayout.JAVA_SHORT);
            context.free(Placement.DEVICE, memory);
            assertEquals(
                    List.of(0, values.length - 1),
                    IntStream.range(0, values.length)
                            .filter(i -> values[i] != 0x1234)
                            .boxed()
                            .toList());
        }
    }

    @Test
    void moreThanTheMachineHasIsRefused() {
        DriverDevice device = new CpuDriver().devices().getFirst();
        try (DriverContext context = device.open()) {
            for (long bytes : new long[] {device.info().totalBytes() + 1, Long.MAX_VALUE}) {
                Refusals.assertRefused(
                        ErrorCode.OUT_OF_MEMORY,
                        () -> context.allocate(Placement.HOST, bytes),
                        bytes + " bytes",
                        "free");
            }
        }
    }

    @Test
    void theOperatingSystemHoldsTheMappingsAndTheirRights() throws IOException {
        assumeTrue(Libc.LINUX, "virtual memory needs Linux");
        DriverVirtualMemory memory = new HostMappings();
        long page = memory.granularity();
        long physical = memory.create(page);
        long range = memory.reserve(3 * page);
        assertEquals(0, range % page);
        memory.map(range, physical, page);
        memory.map(range + 2 * page, physical, page);
        memory.protect(range + 2 * page, page, true, false);
        ALL.set(ValueLayout.JAVA_INT, range + 40, 77);
        assertEquals(77, ALL.get(ValueLayout.JAVA_INT, range + 2 * page + 40));
        assertEquals(
                List.of("rw-s", "---p", "r--s"),
                List.of(rightsAt(range), rightsAt(range + page), rightsAt(range + 2 * page)));
        memory.unmap(range, 3 * page);
        assertEquals("---p", rightsAt(range));
        memory.unreserve(range, 3 * page);
        memory.release(physical, page);
        Refusals.assertRefused(ErrorCode.OUT_OF_MEMORY, () -> memory.reserve(1L << 62), "mmap", "errno 12");
    }

    private static String rightsAt(long address) throws IOException {
        for (String line : Files.readAllLines(Path.of("/proc/self/maps"))) {
            String[] start = line.split("-", 2);
            String[] rest = start[1].split(" ", 3);
            if (Long.parseUnsignedLong(start[0], 16) <= address && address < Long.parseUnsignedLong(rest[0], 16))
                return rest[1];
        }
        return "none";
    }
}
