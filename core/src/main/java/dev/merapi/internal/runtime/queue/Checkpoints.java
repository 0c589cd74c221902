package dev.merapi.internal.runtime.queue;

import dev.merapi.internal.driver.DriverEvent;
import dev.merapi.internal.driver.DriverQueue;
import dev.merapi.internal.runtime.lifetime.Positions;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Untimed events at some places of one queue. Without one, a wait for a command also waits for all behind it. An event
 * costs as much as a launch, so the queue sets one only where that may matter.
 */
final class Checkpoints {
    private static final int MOST_OPTIONAL = 64;

    private final DriverQueue driver;
    private final Deque<Checkpoint> all = new ArrayDeque<>();
    private final LongConsumer passed;
    private volatile long latest;
    private boolean closed;

    /** An event that somebody is using. */
    final class Checkpoint implements AutoCloseable {
        final DriverEvent event;
        final long number;

        /** The commands of other queues that have run when it is done. */
        final Positions implies;

        private int users = 1;

        private Checkpoint(DriverEvent event, long number, Positions implies) {
            this.event = event;
            this.number = number;
            this.implies = implies;
        }

        @Override
        public void close() {
            synchronized (Checkpoints.this) {
                if (--users == 0) event.close();
            }
        }
    }

    Checkpoints(DriverQueue driver, LongConsumer passed) {
        this.driver = driver;
        this.passed = passed;
    }

    /** The number of the last one that was set. */
    long latest() {
        return latest;
    }

    /** Sets one behind a command that has been issued, unless it is optional and there are many. */
    synchronized void set(long number, Positions implies, boolean optional) {
        if (closed || number <= latest) return;
        if (all.size() >= MOST_OPTIONAL) dropDone();
        if (optional && all.size() >= MOST_OPTIONAL) return;
        all.add(new Checkpoint(driver.mark(false), number, implies));
        latest = number;
    }

    /** The first at or behind a command, for the caller to close; or null. */
    @Nullable
    Checkpoint from(long number) {
        if (latest < number) return null;
        synchronized (this) {
            for (Checkpoint checkpoint : all) {
                if (checkpoint.number < number) continue;
                checkpoint.users++;
                return checkpoint;
            }
            return null;
        }
    }

    /** Asks the driver which are done. */
    synchronized void dropDone() {
        while (!all.isEmpty() && all.getFirst().event.isDone()) {
            try (Checkpoint done = all.removeFirst()) {
                passed.accept(done.number);
            }
        }
    }

    synchronized void close() {
        closed = true;
        while (!all.isEmpty()) all.removeFirst().close();
    }
}
