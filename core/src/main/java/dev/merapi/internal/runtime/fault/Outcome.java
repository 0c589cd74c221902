package dev.merapi.internal.runtime.fault;

import dev.merapi.internal.runtime.lifetime.Progress;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Whether one command, or one read by the host, is spoilt. That is unknown when it is queued, so it notes the stains on
 * what it reads, and is judged once it has run. A command that can neither fault nor meet a stain needs no outcome.
 */
public final class Outcome {
    private static final Stain[] NO_STAINS = {};

    /** Null for a read by the host. */
    private final @Nullable Progress queue;

    final long number;
    final long epoch;

    /** Whether its thread must hear of a fault, as no new vector keeps it. */
    final boolean owed;

    final Streak streak;

    /** Null once it has been filed, so that a stain keeps no thread reachable. */
    @Nullable
    Thread thread;

    private Stain[] inputs = NO_STAINS;
    private int inputCount;
    private @Nullable Stain lastLeft;
    private boolean ran;
    boolean judged;

    @Nullable
    Fault fault;

    @Nullable
    Notice notice;

    /** The tokens of the memory from which it has its fault. */
    List<Object> culprits = List.of();

    public Outcome(Progress queue, Streak streak, long number, long epoch, boolean owed) {
        this(queue, streak, number, epoch, owed, false);
    }

    private Outcome(@Nullable Progress queue, Streak streak, long number, long epoch, boolean owed, boolean ran) {
        this.streak = streak;
        this.queue = queue;
        this.number = number;
        this.epoch = epoch;
        this.owed = owed;
        this.ran = ran;
        this.thread = Thread.currentThread();
    }

    public static Outcome ofHostRead(long epoch) {
        return new Outcome(null, Streak.NONE, 0, epoch, false, true);
    }

    /** A read of the same inputs, which can be judged while this command still runs. */
    public Outcome ofInputs() {
        Outcome read = ofHostRead(epoch);
        read.inputs = inputs.clone();
        read.inputCount = inputCount;
        return read;
    }

    public long number() {
        return number;
    }

    public boolean hasInputs() {
        return inputCount > 0;
    }

    /** Whether it reads what is known to be spoilt already. */
    public boolean readsSpoilt() {
        for (int i = 0; i < inputCount; i++) {
            for (Stain stain = inputs[i]; stain != null; stain = stain.older()) {
                if (stain.spoilsAt(epoch)) return true;
            }
        }
        return false;
    }

    public boolean isOwedTo(Thread waiter) {
        return owed && waiter.equals(thread);
    }

    /** Null if it is sound. It has been judged, or its streak has been wiped. */
    public @Nullable Fault fault() {
        return fault;
    }

    void reads(Stain stain) {
        if (inputCount == inputs.length) inputs = Arrays.copyOf(inputs, Math.max(2, 2 * inputCount));
        inputs[inputCount++] = stain;
    }

    Stain leaves(Object memory, boolean lasting, @Nullable Stain older) {
        lastLeft = new Stain(this, memory, lasting, older, lastLeft);
        return lastLeft;
    }

    void hasRun(@Nullable Fault own) {
        ran = true;
        fault = own;
    }

    /**
     * Judges this, which has run, and all that it depends on. Work of a polled queue that has still not run is not
     * ordered before it, and does not count.
     *
     * @return null when done; else a queue whose reports must be read first
     */
    public @Nullable Progress judge(Collection<Progress> polled) {
        Deque<Outcome> waiting = null;
        for (Outcome current = this; current != null; ) {
            Outcome earlier = current.unjudgedInput(polled);
            if (earlier == null) {
                if (!current.judged) current.conclude();
                current = waiting == null ? null : waiting.poll();
            } else if (earlier.ran) {
                if (waiting == null) waiting = new ArrayDeque<>();
                waiting.push(current);
                current = earlier;
            } else {
                return earlier.queue;
            }
        }
        return null;
    }

    private @Nullable Outcome unjudgedInput(Collection<Progress> polled) {
        for (int i = 0; i < inputCount; i++) {
            for (Stain stain = inputs[i]; stain != null; stain = stain.older()) {
                Outcome writer = stain.writer;
                if (writer.judged) continue;
                if (writer.ran || !polled.contains(writer.queue)) return writer;
                if (Objects.requireNonNull(writer.queue).hasPassed(writer.number)) return writer;
            }
        }
        return null;
    }

    /** A fault of its inputs comes first, since its own may follow from that. */
    private void conclude() {
        Fault inherited = inherited();
        Thread owner = Objects.requireNonNull(thread);
        if (inherited != null) fault = inherited;
        else if (fault != null) fault = Stain.firstOfSeries(fault, owner, lastLeft);
        if (fault != null) notice = fault.noticeFor(owner, epoch);
        judged = true;
        if (queue == null) thread = null;
        Stain.dry(lastLeft);
        lastLeft = null;
        inputs = NO_STAINS;
        inputCount = 0;
    }

    private @Nullable Fault inherited() {
        Fault first = null;
        for (int i = 0; i < inputCount && first == null; i++) {
            for (Stain stain = inputs[i]; stain != null; stain = stain.older()) {
                if (stain.spoilsAt(epoch)) first = stain.writer.fault;
            }
        }
        if (first == null) return null;
        culprits = new ArrayList<>(1);
        for (int i = 0; i < inputCount; i++) {
            for (Stain stain = inputs[i]; stain != null; stain = stain.older()) {
                if (first.equals(stain.writer.fault) && !culprits.contains(stain.memory)) culprits.add(stain.memory);
            }
        }
        return first;
    }
}
