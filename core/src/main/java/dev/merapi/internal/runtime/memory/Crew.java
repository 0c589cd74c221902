package dev.merapi.internal.runtime.memory;

import dev.merapi.internal.runtime.lifetime.Waits;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The threads that share one transfer's chunks: the caller, and such helpers as can start at once. So a transfer depends
 * on no pool, and may come from any thread, also from a helper of another.
 */
public final class Crew {
    public static final int LARGEST = Math.min(16, Runtime.getRuntime().availableProcessors());

    /** Bounds the threads, however many callers there are. */
    private static final Semaphore SPARE_HELPERS = new Semaphore(4 * LARGEST);

    private final AtomicLong next = new AtomicLong();
    private final Semaphore finished = new Semaphore(0);
    private final long chunks;
    private final Consumer<LongSupplier> worker;
    private @Nullable Throwable failure;
    private long failedChunk = Long.MAX_VALUE;

    private Crew(long chunks, Consumer<LongSupplier> worker) {
        this.chunks = chunks;
        this.worker = worker;
    }

    /**
     * Runs a worker on up to so many threads, and returns when all have stopped. No chunk begins after a failure, and
     * that of the earliest chunk is thrown, as by a loop.
     *
     * @param worker takes the chunks' numbers from its argument, until that gives -1
     */
    public static void share(long chunks, long threads, Consumer<LongSupplier> worker) {
        Crew crew = new Crew(chunks, worker);
        int helpers = 0;
        try {
            while (helpers < Math.min(threads, LARGEST) - 1 && crew.callHelper()) helpers++;
            crew.work();
        } finally {
            crew.finished.acquireUninterruptibly(helpers);
        }
        crew.throwFailure();
    }

    private boolean callHelper() {
        if (next.get() >= chunks || !SPARE_HELPERS.tryAcquire()) return false;
        try {
            var _ = Waits.fork(this::help);
            return true;
        } catch (OutOfMemoryError noThread) {
            SPARE_HELPERS.release();
            return false;
        }
    }

    private void help() {
        try {
            work();
        } finally {
            SPARE_HELPERS.release();
            finished.release();
        }
    }

    private void work() {
        Turns turns = new Turns();
        try {
            worker.accept(turns);
        } catch (Throwable e) {
            fail(turns.latest, e);
        }
    }

    private final class Turns implements LongSupplier {
        long latest = -1;

        @Override
        public long getAsLong() {
            latest = next.getAndIncrement();
            return latest < chunks ? latest : -1;
        }
    }

    private synchronized void fail(long chunk, Throwable thrown) {
        next.set(chunks);
        if (chunk >= failedChunk) return;
        failedChunk = chunk;
        failure = thrown;
    }

    private synchronized void throwFailure() {
        if (failure != null) throw Waits.rethrow(failure);
    }
}
