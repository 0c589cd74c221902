package dev.merapi.internal.runtime.queue;

import dev.merapi.internal.runtime.fault.Stains;
import dev.merapi.internal.runtime.lifetime.Positions;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Who reads and writes one allocation. The context's lock guards it. */
final class Traffic {
    /** Beyond this, ranges of one queue and kind are joined, which can only add order. */
    private static final int MOST_VISITS = 16;

    final Stains stains = new Stains();
    final Claims claims = new Claims();

    /** When a command or the host last wrote it, by {@link Order#tick}. */
    long writtenAt;

    /** When its vector last changed its size or moved, by {@link Order#reshapes}. */
    long reshapedAt;

    private final List<Visit> visits = new ArrayList<>(2);

    /** The last command of one queue that does one thing with some bytes. */
    private static final class Visit {
        final Sequencer queue;
        final boolean writes;
        final boolean ordered;
        long from;
        long to;
        long number;

        Visit(Sequencer queue, boolean writes, boolean ordered, Use use) {
            this.queue = queue;
            this.writes = writes;
            this.ordered = ordered;
            this.from = use.address();
            this.to = use.end();
        }

        boolean conflictsWith(Use use) {
            return (writes || use.access().writes()) && from < use.end() && use.address() < to;
        }
    }

    /**
     * Adds the commands of other queues that a use must come after. Users order their own commands among each other.
     *
     * @param ordered whether the use is an algorithm's
     * @return {@code earlier}, or new positions if that was null and there are some
     */
    @Nullable
    Positions predecessors(Use use, Sequencer queue, boolean ordered, @Nullable Positions earlier) {
        Positions found = earlier;
        for (int i = 0; i < visits.size(); i++) {
            Visit visit = visits.get(i);
            if (visit.queue.equals(queue) || !(ordered || visit.ordered) || !visit.conflictsWith(use)) continue;
            if (visit.queue.hasPassed(visit.number)) continue;
            if (use.movedTo() != null && !visit.queue.equals(use.movedTo())) continue;
            if (found == null) found = new Positions();
            found.add(visit.queue, visit.number);
        }
        return found;
    }

    /** The commands that the host's own access must come after. */
    Positions predecessorsOfHost(Use use) {
        Positions found = new Positions();
        for (Visit visit : visits) {
            if (visit.conflictsWith(use)) found.add(visit.queue, visit.number);
        }
        return found;
    }

    /** The last command by which an algorithm on a queue wrote what a use reads, or 0. */
    long lastOrderedWrite(Use use, Sequencer queue) {
        long last = 0;
        for (int i = 0; i < visits.size(); i++) {
            Visit visit = visits.get(i);
            if (visit.ordered && visit.queue.equals(queue) && visit.conflictsWith(use))
                last = Math.max(last, visit.number);
        }
        return last;
    }

    void record(Use use, Sequencer queue, long number, boolean ordered) {
        if (use.bytes() == 0) return;
        boolean writes = use.access().writes();
        Visit alike = null;
        for (int i = 0; i < visits.size(); i++) {
            Visit visit = visits.get(i);
            if (!visit.queue.equals(queue) || visit.writes != writes || visit.ordered != ordered) continue;
            alike = visit;
            if (visit.from == use.address() && visit.to == use.end()) {
                visit.number = number;
                return;
            }
        }
        if (!visits.isEmpty()) visits.removeIf(visit -> visit.queue.hasPassed(visit.number));
        if (alike != null && visits.size() >= MOST_VISITS && visits.contains(alike)) {
            alike.from = Math.min(alike.from, use.address());
            alike.to = Math.max(alike.to, use.end());
        } else {
            alike = new Visit(queue, writes, ordered, use);
            visits.add(alike);
        }
        alike.number = number;
    }
}
