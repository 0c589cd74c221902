package dev.merapi.runtime;

import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.merapi.kernel.Atomics;
import dev.merapi.kernel.DevicePtr;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Holds a queue up with a kernel that spins until the host lets it go, so that a test sees work that is still queued. */
final class Blocker implements AutoCloseable {
    /** A test that would deadlock fails instead. */
    private static final long LATEST_RELEASE_SECONDS = 20;

    private final Allocation<Integer> flag;
    private final MemorySegment raw;
    private final Kernel spin;
    private boolean released;

    /** Does all that might make a driver wait for running kernels. */
    Blocker(Context context) {
        assumeTrue(
                context.device().supports(MemoryKind.HOST, MemoryCapability.CONCURRENT_ACCESS),
                () -> context.device() + " cannot see the host's writes while a kernel runs");
        flag = context.allocate(int.class, 1, MemoryKind.HOST);
        raw = flag.segment();
        DevicePtr<Integer> go = flag.pointer();
        spin = context.compile(_ -> {
            while (Atomics.load(go, 0) == 0) Atomics.systemFence();
        });
    }

    void block(CommandQueue queue) {
        queue.launch(Grid.of(1), spin);
        CompletableFuture.delayedExecutor(LATEST_RELEASE_SECONDS, TimeUnit.SECONDS, Thread::startVirtualThread)
                .execute(this::release);
    }

    synchronized void release() {
        if (!released) raw.set(ValueLayout.JAVA_INT, 0, 1);
        released = true;
    }

    /** Asserts that a call does not return before the queue is let go, and then lets it go. */
    void assertWaitedForBy(Runnable call) throws Exception {
        CompletableFuture<Boolean> sawRelease = CompletableFuture.supplyAsync(
                () -> {
                    call.run();
                    return isReleased();
                },
                work -> Thread.ofPlatform().start(work));
        // Too short a pause could only let a fault pass, and never fail a sound runtime.
        Thread.sleep(30);
        release();
        assertTrue(sawRelease.get(), "the call did not wait for the queue");
    }

    synchronized boolean isReleased() {
        return released;
    }

    @Override
    public void close() {
        release();
        flag.close();
    }
}
