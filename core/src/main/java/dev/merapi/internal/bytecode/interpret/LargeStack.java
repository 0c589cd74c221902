package dev.merapi.internal.bytecode.interpret;

import dev.merapi.internal.bytecode.value.Datum;
import java.util.Objects;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Lends the interpreter a large stack. It recurses once for each inlined call, and a lazy chain nests more calls than a
 * default stack holds. The work passes between a new thread and the calling one, of which only one runs at a time.
 */
final class LargeStack {
    private static final long STACK_BYTES = 32L << 20;

    private final Semaphore callersTurn = new Semaphore(0);
    private final Semaphore lendersTurn = new Semaphore(0);
    private @Nullable Job handedBack;
    private boolean away;

    /** Whether the work is now on the large stack. */
    boolean isAway() {
        return away;
    }

    /** Runs the work on a large stack, and meanwhile what it {@linkplain #handBack hands back} on this thread. */
    Datum sendAway(Supplier<Datum> work) {
        Job job = new Job(work);
        Runnable task = () -> {
            away = true;
            job.run();
            away = false;
            handedBack = null;
            callersTurn.release();
        };
        Thread.ofPlatform()
                .name("merapi-compiler")
                .daemon()
                .inheritInheritableThreadLocals(false)
                .stackSize(STACK_BYTES)
                .start(task);
        while (true) {
            callersTurn.acquireUninterruptibly();
            if (handedBack == null) return job.result();
            handedBack.run();
            lendersTurn.release();
        }
    }

    /** Runs the work on the thread that waits in {@link #sendAway}. */
    Datum handBack(Supplier<Datum> work) {
        Job job = new Job(work);
        handedBack = job;
        away = false;
        callersTurn.release();
        lendersTurn.acquireUninterruptibly();
        away = true;
        return job.result();
    }

    private static final class Job {
        private final Supplier<Datum> work;
        private @Nullable Datum result;
        private @Nullable Throwable thrown;

        Job(Supplier<Datum> work) {
            this.work = work;
        }

        void run() {
            try {
                result = work.get();
            } catch (RuntimeException | Error e) {
                thrown = e;
            }
        }

        Datum result() {
            if (thrown instanceof Error error) throw error;
            if (thrown != null) throw (RuntimeException) thrown;
            return Objects.requireNonNull(result);
        }
    }
}
