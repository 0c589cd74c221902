package dev.merapi.internal.runtime.fault;

import java.util.Map;
import java.util.Objects;
import java.util.WeakHashMap;
import java.util.function.Supplier;

/** The exception of one kernel, and who has heard of it. */
public final class Fault {
    /** What repetitions of one mistake have in common. */
    final Object site;

    private final Supplier<Throwable> exception;

    /** By listener: a thread, or the token of some memory, which a read speaks for. */
    private final Map<Object, Notice> unheard = new WeakHashMap<>(2);

    private final Map<Object, Notice> lastHeard = new WeakHashMap<>(2);

    /** Whether it was thrown, or was passed over by a wait that answers for a whole queue. */
    boolean settled;

    Fault(Object site, Supplier<Throwable> exception) {
        this.site = site;
        this.exception = exception;
    }

    public boolean isSettled() {
        return settled;
    }

    /** The exception, with this thread's frames below the kernel's. It runs the user's constructor, so hold no lock. */
    public Throwable exception() {
        return KernelFaults.withThisWait(exception.get());
    }

    /** The notice that a listener gets for work that was queued at an epoch. It may have been heard meanwhile. */
    Notice noticeFor(Object listener, long queuedAt) {
        Notice heard = lastHeard.get(listener);
        if (heard != null && !heard.isHeardBy(queuedAt)) return heard;
        return unheard.computeIfAbsent(listener, _ -> new Notice(this));
    }

    boolean isUnheardBy(Object listener) {
        return unheard.containsKey(listener);
    }

    void hear(Object listener, long epoch) {
        Notice notice = Objects.requireNonNullElse(unheard.remove(listener), new Notice(this));
        notice.hear(epoch);
        lastHeard.put(listener, notice);
    }
}
