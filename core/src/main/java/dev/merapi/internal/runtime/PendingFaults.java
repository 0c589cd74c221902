package dev.merapi.internal.runtime;

import java.util.Map;
import java.util.Objects;
import java.util.WeakHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Who has yet to hear of one queue's faults. A fault goes to the next wait, and also to each other thread with a kernel
 * that was not known to be sound: a report does not tell whose kernel it was, and it may have cut short those behind it.
 * Otherwise one thread's wait would let another take a spoilt result for a good one.
 */
final class PendingFaults {
    /** The threads that have launched kernels. The queue's lock guards these three. */
    private final Map<Thread, Launches> launchers = new WeakHashMap<>();

    private @Nullable Thread latestLauncher;
    private Launches latestLaunches = new Launches();

    private final Map<Thread, Debt> owed = new WeakHashMap<>();
    private @Nullable Throwable forAnyone;
    private volatile boolean any;

    private static final class Launches {
        /** The number of the last command. */
        long last;
    }

    private record Debt(Throwable fault, long lastLaunch) {}

    void noteLaunch(long number) {
        Thread thread = Thread.currentThread();
        if (!thread.equals(latestLauncher)) {
            latestLauncher = thread;
            latestLaunches = Objects.requireNonNullElse(launchers.get(thread), new Launches());
            launchers.put(thread, latestLaunches);
        }
        latestLaunches.last = number;
    }

    /** Takes the outcome of all launches so far, of which those up to {@code soundThrough} were known to be sound. */
    synchronized void conclude(@Nullable Throwable fault, long soundThrough) {
        if (fault != null) {
            launchers.forEach((thread, launches) -> {
                if (launches.last <= soundThrough) return;
                Debt earlier = owed.get(thread);
                owed.put(thread, new Debt(earlier == null ? fault : earlier.fault(), launches.last));
            });
            putBack(fault);
        }
        launchers.clear();
        latestLauncher = null;
    }

    /** Leaves a fault for the next wait. */
    synchronized void putBack(Throwable fault) {
        if (forAnyone == null) forAnyone = fault;
        any = true;
    }

    /**
     * The fault for a wait of a thread, or of a future that it made.
     *
     * @param through the last command that the wait answers for. A thread with later launches hears of the fault again
     */
    @Nullable
    Throwable take(Thread waiter, long through) {
        if (!any) return null;
        synchronized (this) {
            Debt debt = owed.get(waiter);
            if (debt != null && debt.lastLaunch() <= through) owed.remove(waiter);
            Throwable fault = debt != null ? debt.fault() : forAnyone;
            forAnyone = null;
            any = !owed.isEmpty();
            return fault;
        }
    }
}
