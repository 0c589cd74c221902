package dev.merapi.internal.runtime.queue;

import dev.merapi.error.ComputeException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;

/**
 * Ends a kernel that polls, or loops over, memory which a fault has spoilt. Its thread lives only while its queue has
 * such a kernel in flight.
 */
final class Watchdog {
    private static final long NANOS_BETWEEN_LOOKS = 20_000_000;

    private final Reporting reporting;
    private final AtomicBoolean running = new AtomicBoolean();

    Watchdog(Reporting reporting) {

        this.reporting = reporting;
    }

    void start() {
        if (running.get() || !running.compareAndSet(false, true)) return;
        Thread.ofVirtual()
                .name("merapi-watchdog")
                .inheritInheritableThreadLocals(false)
                .start(this::run);
    }

    private void run() {
        try {
            do {
                LockSupport.parkNanos(NANOS_BETWEEN_LOOKS);
                look();
            } while (reporting.hasWatched());
        } catch (ComputeException | IllegalStateException _) {
            // The context is lost or has closed, which its users hear of by themselves.
            return;
        } finally {
            running.set(false);
        }
        if (reporting.hasWatched()) start();
    }

    /** It stays outside the gate, as a context that closes waits for the very kernel. A queue outlives its flights. */
    private void look() {
        if (!reporting.hasWatched()) return;
        reporting.queue.learnProgress();
        reporting.read();
        reporting.interruptIfSpoilt();
    }
}
