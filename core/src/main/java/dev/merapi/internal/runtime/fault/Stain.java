package dev.merapi.internal.runtime.fault;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A write that spoils some bytes if its outcome is a fault, and the link to the older writes of those bytes. A reader
 * keeps the newest, so all share one list, from which sound writes drop out as they become known.
 */
final class Stain {
    /** The most faults that the same bytes tell apart. */
    private static final int MOST_FAULTS = 16;

    final Outcome writer;
    final Object memory;

    /** Whether no throw lifts it, as the writer made the vector. */
    private final boolean lasting;

    private @Nullable Stain older;
    private @Nullable Stain sibling;
    private @Nullable Notice read;

    /** Whether an older stain speaks for it. */
    private boolean merged;

    /** Whether it speaks for newer stains, so that only a read lifts it. */
    private boolean speaksForOthers;

    Stain(Outcome writer, Object memory, boolean lasting, @Nullable Stain older, @Nullable Stain sibling) {
        this.writer = writer;
        this.memory = memory;
        this.lasting = lasting;
        this.older = older;
        this.sibling = sibling;
    }

    private boolean isVoid() {
        return writer.judged && (writer.fault == null || merged);
    }

    @Nullable
    Stain older() {
        while (older != null && older.isVoid()) older = older.older;
        return older;
    }

    /** Whether it is known to spoil work that was queued at an epoch. */
    boolean spoilsAt(long epoch) {
        if (!writer.judged || isVoid()) return false;
        if (lasting) return true;
        return !Objects.requireNonNull(read).isHeardBy(epoch)
                && (speaksForOthers || !Objects.requireNonNull(writer.notice).isHeardBy(epoch));
    }

    private boolean isOver() {
        return writer.judged && !spoilsAt(Long.MAX_VALUE - 1);
    }

    /** Makes this live stain speak for another list too, if the verdicts on both are in. */
    boolean takeOver(Stain others) {
        for (Stain stain = others; stain != null; stain = stain.older()) {
            if (!stain.writer.judged) return false;
        }
        speaksForOthers |= writer.judged;
        return writer.judged;
    }

    /** The newest of a list that may spoil work which is queued from now on. */
    static @Nullable Stain firstLive(@Nullable Stain newest) {
        Stain stain = newest;
        while (stain != null && stain.isOver()) stain = stain.older();
        return stain;
    }

    /** A loop that repeats one mistake on the same memory has one fault: the first, until somebody hears of it. */
    static Fault firstOfSeries(Fault fault, Thread thread, @Nullable Stain left) {
        Fault first = null;
        for (Stain stain = left; stain != null; stain = stain.sibling) {
            Stain below = stain.older();
            Fault earlier = below == null || !below.writer.judged ? null : below.writer.fault;
            if (earlier == null || (first != null && !first.equals(earlier))) return fault;
            first = earlier;
        }
        return first != null && !first.settled && first.site.equals(fault.site) && first.isUnheardBy(thread)
                ? first
                : fault;
    }

    /** Gives all the stains of one writer its verdict, and keeps their lists short. */
    static void dry(@Nullable Stain last) {
        for (Stain stain = last; stain != null; stain = stain.sibling) {
            Fault fault = stain.writer.fault;
            if (fault != null) stain.read = fault.noticeFor(stain.memory, stain.writer.epoch);
        }
        for (Stain stain = last, next; stain != null; stain = next) {
            if (!stain.isOver()) stain.shortenBelow();
            stain.older = stain.older();
            next = stain.sibling;
            stain.sibling = null;
        }
    }

    /** Whoever holds this stain is spoilt by it, or came after all that is lifted now. So those can go. */
    private void shortenBelow() {
        int faults = 0;
        for (Stain above = this, stain = older(); stain != null; stain = above.older()) {
            if (stain.isOver()) {
                if (!above.equals(this)) return;
                older = stain.older;
                continue;
            }
            if (stain.writer.judged) {
                boolean same = Objects.equals(stain.writer.notice, writer.notice) && Objects.equals(stain.read, read);
                if (same || ++faults == MOST_FAULTS) {
                    stain.speaksForOthers |= !same;
                    merged = true;
                    return;
                }
            }
            above = stain;
        }
    }
}
