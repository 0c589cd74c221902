package dev.merapi.internal.driver.cpu;

import dev.merapi.error.ComputeException;
import dev.merapi.error.ErrorCode;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** Where all threads of a simulated block or warp meet. It notices when some wait for others that cannot come. */
final class Rendezvous {
    private static final int ABSENT = 1 << 16;

    private final SimulatedThread[] threads;
    private final int first;
    private final int size;
    /** The waiting threads in the low half. In the high half those that have ended or wait somewhere else. */
    private final AtomicInteger counts = new AtomicInteger();

    private volatile int meetings;
    private @Nullable Object[] offers;
    private final Runnable closeOffers = this::closeOffers;

    /** An exchange gives {@code lanes} values, which is more than {@code size} in a partial warp. */
    Rendezvous(SimulatedThread[] threads, int first, int size, int lanes) {
        this.threads = threads;
        this.first = first;
        this.size = size;
        this.offers = new Object[lanes];
    }

    static ComputeException divergence(String what) {
        return new ComputeException(
                ErrorCode.DIVERGENT_BARRIER, what + "; on a GPU that may hang or give wrong results");
    }

    /** Counts all threads as present again. None of them is running. */
    void reset() {
        counts.set(0);
    }

    /** Counts the current thread as absent. */
    void leave() {
        if (counts.getAndAdd(ABSENT) % ABSENT != 0) wakeAll();
    }

    /** Waits for all threads. The last to come runs {@code whenAllAreHere} before any goes on. */
    void meet(SimulatedThread thread, String what, Runnable whenAllAreHere) {
        int meeting = meetings;
        if (counts.incrementAndGet() == size) {
            whenAllAreHere.run();
            counts.set(0);
            meetings = meeting + 1;
            wakeAll();
            return;
        }
        while (meetings == meeting) {
            // A thread may leave right after this meeting, so the counts hold for it only if it is still open then.
            if (counts.get() >= ABSENT && meetings == meeting) throw divergence("only some " + what);
            thread.sleep();
        }
    }

    /** Waits for all threads, and gives what each has brought. */
    @Nullable
    Object[] exchange(SimulatedThread thread, @Nullable Object value) {
        @Nullable Object[] all = offers;
        all[thread.lane()] = value;
        meet(thread, "threads of a warp reached a warp operation", closeOffers);
        return all;
    }

    private void closeOffers() {
        Object model = offers[0];
        for (int lane = 1; lane < size; lane++) {
            Object offer = offers[lane];
            if (model != null && offer != null && offer.getClass() != model.getClass()) {
                throw divergence("the threads of a warp reached different warp operations");
            }
        }
        offers = new Object[offers.length];
    }

    void wakeAll() {
        for (int i = first; i < first + size; i++) threads[i].wake();
    }
}
