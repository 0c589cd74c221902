package dev.merapi.internal.runtime.queue;

import dev.merapi.internal.runtime.fault.Epochs;
import dev.merapi.internal.runtime.fault.Fault;
import dev.merapi.internal.runtime.fault.Outcome;
import dev.merapi.internal.runtime.lifetime.ContextCore;
import dev.merapi.internal.runtime.lifetime.Progress;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Judges outcomes, and decides which fault a wait throws. Callers have waited, and are inside the context's gate. */
public final class Verdicts {
    private final ContextCore core;
    private final Epochs epochs;

    Verdicts(ContextCore core, Epochs epochs) {
        this.core = core;
        this.epochs = epochs;
    }

    /** Judges the commands of a queue that are known to have run. */
    void collect(Sequencer queue) {
        queue.reporting.read();
        judge(queue.reporting.inbox::file);
    }

    /** The fault that spoils a read by the host. */
    @Nullable
    Fault of(Outcome read) {
        judge(read::judge);
        return read.fault();
    }

    private void judge(Function<Collection<Progress>, @Nullable Progress> step) {
        for (List<Progress> polled = List.of(); ; ) {
            Progress needed;
            synchronized (core.lock) {
                needed = step.apply(polled);
            }
            if (needed == null) return;
            if (!polled.contains(needed)) {
                needed.poll();
                polled = new ArrayList<>(polled);
                polled.add(needed);
            }
            ((Sequencer) needed).reporting.read();
        }
    }

    /** Does all that follows a wait but to throw: judges, passes timings to the profile, and prints. */
    void hear(Sequencer queue) {
        collect(queue);
        if (core.isProfiled()) queue.exclusively(_ -> queue.profile.flush());
        queue.reporting.takeOutput();
        queue.reporting.printout.print();
    }

    /**
     * The fault for a wait on a queue that gives a thread a value, or nothing: the value's own, or else one that the
     * thread must hear of.
     */
    public @Nullable Fault take(Sequencer queue, Thread thread, long through, @Nullable Outcome value) {
        synchronized (core.lock) {
            if (isHeardAtOnce(queue)) return choose(List.of(queue), thread, through, value);
        }
        hear(queue);
        return take(List.of(queue), thread, through, value);
    }

    @Nullable
    Fault take(List<Sequencer> queues, Thread thread, long through, @Nullable Outcome value) {
        synchronized (core.lock) {
            return choose(queues, thread, through, value);
        }
    }

    private @Nullable Fault choose(List<Sequencer> queues, Thread thread, long through, @Nullable Outcome value) {
        Fault fault = value == null ? null : value.fault();
        if (fault != null) return given(fault, thread, value);
        for (int i = 0; i < queues.size() && fault == null; i++) {
            fault = queues.get(i).reporting.inbox.owedTo(thread, through);
        }
        return given(fault, thread, null);
    }

    private @Nullable Fault given(@Nullable Fault fault, Thread thread, @Nullable Outcome read) {
        if (fault != null) epochs.throwTo(thread, fault, read);
        return fault;
    }

    /** Under the lock: does what {@link #hear} does, in the usual case that it takes no more than that lock. */
    private boolean isHeardAtOnce(Sequencer queue) {
        return queue.reporting.tryFile() && queue.reporting.printout.isEmpty() && !core.isProfiled();
    }

    /** The fault for a wait that answers for a whole queue up to a command: a finish, an event or a close. */
    public @Nullable Fault settle(Sequencer queue, Thread thread, long through) {
        synchronized (core.lock) {
            if (isHeardAtOnce(queue)) return given(queue.reporting.inbox.settle(thread, through), thread, null);
        }
        hear(queue);
        synchronized (core.lock) {
            return given(queue.reporting.inbox.settle(thread, through), thread, null);
        }
    }

    /** Leaves a fault that a cancelled future could not throw to the next wait. */
    public void putBack(Sequencer queue, Thread thread, long number, Fault fault) {
        synchronized (core.lock) {
            queue.reporting.inbox.putBack(fault, thread, number, epochs.now());
        }
    }
}
