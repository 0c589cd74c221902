package dev.merapi.internal.driver.cpu;

import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinWorkerThread;
import java.util.concurrent.Future;
import java.util.concurrent.Phaser;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One job, shared out among the calling thread and whichever helpers are free. The caller never waits for a helper to
 * start, so jobs of different queues overlap however busy the helpers are.
 */
final class Cores {
    static final int COUNT = Runtime.getRuntime().availableProcessors();

    private static final ForkJoinPool HELPERS = new ForkJoinPool(Math.max(1, COUNT - 1), Cores::newHelper, null, true);

    /**
     * A core that sleeps takes tens of microseconds to wake. So a thread that has done its share spins for what comes
     * next: for at most so long, and for at most a quarter of the time that it has worked.
     */
    private static final long MOST_SPIN_NANOS = 200_000;

    /** Does a run of a job's items. Each thread that takes part has its own. */
    interface Worker {
        /** Gives false to cancel the items that have not begun. */
        boolean work(long from, long to);

        /** Its thread has done its share. */
        default void end() {}
    }

    private final long items;
    private final Supplier<Worker> workers;
    private final AtomicLong next = new AtomicLong();
    private final Phaser busy = new Phaser(1) {
        @Override
        protected boolean onAdvance(int phase, int parties) {
            return true;
        }
    };
    private volatile @Nullable Throwable failure;

    private Cores(long items, Supplier<Worker> workers) {
        this.items = items;
        this.workers = workers;
    }

    private static ForkJoinWorkerThread newHelper(ForkJoinPool pool) {
        ForkJoinWorkerThread thread = ForkJoinPool.defaultForkJoinWorkerThreadFactory.newThread(pool);
        thread.setName("merapi-core");
        return thread;
    }

    /** Does all items on this thread. */
    static void alone(long items, Worker worker) {
        try {
            worker.work(0, items);
        } finally {
            worker.end();
        }
    }

    /** Does the items from 0 up to {@code items}, which begin in order, and returns when all are done. */
    static void share(long items, Supplier<Worker> workers) {
        share(items, workers, 0);
    }

    /** The same, with no helper for the given time. */
    static void share(long items, Supplier<Worker> workers, long aloneNanos) {
        Cores job = new Cores(items, workers);
        long start = System.nanoTime();
        if (aloneNanos > 0) {
            Future<?> call = HELPERS.schedule(job::callHelpers, aloneNanos, TimeUnit.NANOSECONDS);
            job.work();
            call.cancel(false);
        } else {
            job.callHelpers();
            job.work();
        }
        spinUntil(() -> job.busy.getRegisteredParties() == 1, start);
        job.busy.arriveAndAwaitAdvance();
        Throwable failure = job.failure;
        if (failure instanceof Error error) throw error;
        if (failure instanceof RuntimeException exception) throw exception;
    }

    private void callHelpers() {
        for (long i = Math.min(COUNT, items); i > 1; i--) HELPERS.execute(this::help);
    }

    private void help() {
        if (next.get() >= items || busy.register() < 0) return;
        long start = System.nanoTime();
        work();
        busy.arriveAndDeregister();
        spinUntil(HELPERS::hasQueuedSubmissions, start);
    }

    private static void spinUntil(BooleanSupplier end, long workStart) {
        long start = System.nanoTime();
        long most = Math.min((start - workStart) / 4, MOST_SPIN_NANOS);
        while (!end.getAsBoolean() && System.nanoTime() - start < most) Thread.onSpinWait();
    }

    /** Runs shrink towards the end, so there are few of them and yet all threads finish together. */
    private void work() {
        try {
            Worker worker = workers.get();
            try {
                for (long from = next.get(); from < items; from = next.get()) {
                    long to = from + Math.max(1, (items - from) / (4L * COUNT));
                    if (next.compareAndSet(from, to) && !worker.work(from, to)) next.set(items);
                }
            } finally {
                worker.end();
            }
        } catch (RuntimeException | Error e) {
            failure = e;
            next.set(items);
        }
    }
}
