package dev.merapi.internal.runtime.fault;

import dev.merapi.internal.runtime.lifetime.Progress;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.WeakHashMap;
import org.jspecify.annotations.Nullable;

/** The faults of one queue's commands, until a wait takes them. */
public final class Inbox {
    private static final int MOST_UNSETTLED = 1024;
    private static final int MOST_OWED_TO_A_THREAD = 64;

    private record Unsettled(long number, Fault fault) {}

    private record Debt(long number, Notice notice) {}

    private final Deque<Outcome> unfiled = new ArrayDeque<>();
    private final List<Unsettled> unsettled = new ArrayList<>();
    private final Map<Thread, List<Debt>> debts = new WeakHashMap<>();

    /** Takes the next command that has run, with its own fault if it had one. */
    public void add(Outcome outcome, @Nullable Fault own) {
        outcome.hasRun(own);
        if (unfiled.isEmpty() && outcome.judge(List.of()) == null) file(outcome);
        else unfiled.add(outcome);
    }

    public int backlog() {
        return unfiled.size();
    }

    /** The last command not yet filed of which a thread must hear, or 0. */
    public long lastOwedTo(Thread thread) {
        for (Outcome outcome : unfiled.reversed()) {
            if (outcome.isOwedTo(thread)) return outcome.number;
        }
        return 0;
    }

    /** Judges and files all that has run. It takes and gives what {@link Outcome#judge} does. */
    public @Nullable Progress file(Collection<Progress> polled) {
        for (Outcome outcome = unfiled.peek(); outcome != null; outcome = unfiled.peek()) {
            Progress needed = outcome.judge(polled);
            if (needed != null) return needed;
            file(unfiled.remove());
        }
        return null;
    }

    private void file(Outcome judged) {
        if (judged.notice != null) keep(judged.number, judged.notice, judged.owed ? judged.thread : null);
        judged.thread = null;
    }

    private void keep(long number, Notice notice, @Nullable Thread creditor) {
        Fault fault = notice.fault;
        if (!fault.settled
                && (unsettled.isEmpty() || !unsettled.getLast().fault().equals(fault))) {
            if (unsettled.size() == MOST_UNSETTLED) unsettled.removeIf(entry -> entry.fault().settled);
            if (unsettled.size() < MOST_UNSETTLED) unsettled.add(new Unsettled(number, fault));
        }
        if (creditor == null || notice.isHeard()) return;
        List<Debt> owed = debts.computeIfAbsent(creditor, _ -> new ArrayList<>());
        owed.removeIf(debt -> debt.notice().isHeard());
        if (owed.size() < MOST_OWED_TO_A_THREAD
                && owed.stream().noneMatch(debt -> debt.notice().equals(notice))) owed.add(new Debt(number, notice));
    }

    /** The first fault, up to a command, that a thread must hear of. */
    public @Nullable Fault owedTo(Thread thread, long through) {
        if (!unsettled.isEmpty() && unsettled.getLast().fault().settled)
            unsettled.removeIf(entry -> entry.fault().settled);
        List<Debt> owed = debts.isEmpty() ? null : debts.get(thread);
        if (owed == null) return null;
        owed.removeIf(debt -> debt.notice().isHeard());
        if (owed.isEmpty()) debts.remove(thread);
        return owed.isEmpty() || owed.getFirst().number() > through
                ? null
                : owed.getFirst().notice().fault;
    }

    /**
     * For a wait that answers for the whole queue up to a command: the first fault that nobody has been given, or else
     * the first that the thread must hear of. The others are settled too, and only their stains remain.
     */
    public @Nullable Fault settle(Thread thread, long through) {
        if (unsettled.isEmpty() && debts.isEmpty()) return null;
        Fault first = null;
        for (Unsettled entry : unsettled) {
            if (entry.number() > through) continue;
            if (first == null && !entry.fault().settled) first = entry.fault();
            entry.fault().settled = true;
        }
        if (!unsettled.isEmpty()) unsettled.removeIf(entry -> entry.number() <= through);
        Fault owed = owedTo(thread, through);
        if (owed != null) Objects.requireNonNull(debts.get(thread)).removeIf(debt -> debt.number() <= through);
        return first != null ? first : owed;
    }

    public @Nullable Fault firstUnsettled() {
        return unsettled.stream()
                .map(Unsettled::fault)
                .filter(fault -> !fault.settled)
                .findFirst()
                .orElse(null);
    }

    /** Takes back a fault that could not be thrown after all. */
    public void putBack(Fault fault, Thread thread, long number, long epoch) {
        fault.settled = false;
        keep(number, fault.noticeFor(thread, epoch), thread);
    }
}
