package dev.merapi.internal.runtime.lifetime;

import dev.merapi.internal.driver.DriverEvent;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** Ways to wait that never hold a virtual thread's carrier, and that an interrupt does not end. */
public final class Waits {
    private static final long SPIN_NANOS = 20_000;
    private static final long LONGEST_PAUSE_NANOS = 1_000_000;

    private static final ExecutorService HELPERS = Executors.newCachedThreadPool(Thread.ofPlatform()
            .daemon()
            .name("merapi-helper-", 1)
            .inheritInheritableThreadLocals(false)
            .factory());

    private Waits() {}

    /** Polls. Each pause is an eighth of the time so far, which bounds the share of the wait that is lost. */
    public static void until(BooleanSupplier done) {
        if (done.getAsBoolean()) return;
        long start = System.nanoTime();
        boolean interrupted = false;
        try {
            while (!done.getAsBoolean()) {
                long waited = System.nanoTime() - start;
                if (waited < SPIN_NANOS) Thread.onSpinWait();
                else LockSupport.parkNanos(Math.min(waited / 8, LONGEST_PAUSE_NANOS));
                interrupted |= Thread.interrupted();
            }
        } finally {
            if (interrupted) Thread.currentThread().interrupt();
        }
    }

    public static void on(DriverEvent event) {
        if (Thread.currentThread().isVirtual()) until(event::isDone);
        else event.await();
    }

    /** Makes a driver call that may block for long and cannot be polled, such as a free or a compile. */
    public static <T> T blocking(Supplier<T> call) {
        return Thread.currentThread().isVirtual() ? join(CompletableFuture.supplyAsync(call, HELPERS)) : call.get();
    }

    public static void blockingRun(Runnable call) {
        if (Thread.currentThread().isVirtual()) join(fork(call));
        else call.run();
    }

    public static CompletableFuture<Void> fork(Runnable work) {
        return CompletableFuture.runAsync(work, HELPERS);
    }

    /** Throws what may be a kernel's exception, checked or not. */
    @SuppressWarnings("unchecked") // What the kernel threw is thrown as it is.
    public static <E extends Throwable> RuntimeException rethrow(Throwable failure) throws E {
        throw (E) failure;
    }

    /** Throws what the work threw. */
    public static <T> T join(CompletableFuture<T> work) {
        try {
            return work.join();
        } catch (CompletionException e) {
            if (e.getCause() instanceof RuntimeException cause) throw cause;
            if (e.getCause() instanceof Error cause) throw cause;
            throw e;
        }
    }
}
