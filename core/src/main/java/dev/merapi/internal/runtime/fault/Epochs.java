package dev.merapi.internal.runtime.fault;

import org.jspecify.annotations.Nullable;

/**
 * One context's count of thrown faults. Work is judged long after it was queued, by what was spoilt at that time, so it
 * remembers the epoch.
 */
public final class Epochs {
    private long now;

    public long now() {
        return now;
    }

    /**
     * Notes that a fault is being thrown to a thread.
     *
     * @param read the work whose value the thread asked for, if that is what the fault spoilt
     */
    public void throwTo(Thread thread, Fault fault, @Nullable Outcome read) {
        now++;
        fault.settled = true;
        fault.hear(thread, now);
        if (read == null) return;
        for (Object memory : read.culprits) fault.hear(memory, now);
    }
}
