package dev.merapi.internal.profile;

import dev.merapi.internal.driver.DriverEvent;
import dev.merapi.internal.driver.DriverQueue;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Times one queue's commands on the device, between two events, and reports each once it has run. It is not
 * thread-safe: the queue's lock guards it.
 */
public final class QueueProfile implements AutoCloseable {
    private static final AtomicInteger QUEUES = new AtomicInteger();

    private record Pending(Activity activity, long queuedNanos, DriverEvent start, DriverEvent end)
            implements AutoCloseable {
        @Override
        public void close() {
            try (start) {
                end.close();
            }
        }
    }

    private final String device;
    private final DriverQueue queue;
    private final int number = QUEUES.incrementAndGet();
    private final Deque<Pending> pending = new ArrayDeque<>();
    private long busyUntilNanos = System.nanoTime();

    public QueueProfile(String device, DriverQueue queue) {
        this.device = device;
        this.queue = queue;
    }

    /** Runs {@code command}, which queues the activity. Not while the queue records a graph. */
    public void time(Activity activity, Runnable command) {
        flush();
        long queued = System.nanoTime();
        DriverEvent start = queue.mark(true);
        try {
            command.run();
            pending.add(new Pending(activity, queued, start, queue.mark(true)));
        } catch (RuntimeException e) {
            start.close();
            throw e;
        }
    }

    /** Reports the commands that have run. It never blocks, and does not call the driver if none was timed. */
    public void flush() {
        while (!pending.isEmpty() && pending.getFirst().end().isDone()) {
            try (Pending done = pending.removeFirst()) {
                // The device's clock is not the host's. A command starts once it is queued and the last one has ended.
                long start = done.queuedNanos() - busyUntilNanos > 0 ? done.queuedNanos() : busyUntilNanos;
                long nanos = done.end().nanosSince(done.start());
                busyUntilNanos = start + nanos;
                Profiler.report(device, "queue " + number, done.activity(), start, nanos);
            }
        }
    }

    /** Drops what was not reported. */
    @Override
    public void close() {
        while (!pending.isEmpty()) pending.removeFirst().close();
    }
}
