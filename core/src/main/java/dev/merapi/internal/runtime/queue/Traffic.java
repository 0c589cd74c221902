package dev.merapi.internal.runtime.queue;

import dev.merapi.internal.runtime.fault.Stains;
import dev.merapi.internal.runtime.lifetime.Positions;
import java.util.Arrays;

/** Who reads and writes one allocation. The context's lock guards it. */
final class Traffic {
    /** Beyond this, ranges of one queue and kind are joined, which can only add order. */
    private static final int MOST_VISITS = 16;

    private static final Visit[] NO_VISITS = {};

    final Stains stains = new Stains();
    final Claims claims = new Claims();

    /** When a command or the host last wrote it, by {@link Order#tick}. */
    long writtenAt;

    /** When its vector last changed its size or moved, by {@link Order#reshapes}. */
    long reshapedAt;

    private Visit[] visits = NO_VISITS;

    /** The last command of one queue that does one thing with some bytes. */
    private static final class Visit {
        final Sequencer queue;
        final boolean writes;
        final boolean ordered;
        long from;
        long to;
        long number;

        Visit(Sequencer queue, boolean writes, boolean ordered, Use use, long number) {
            this.number = number;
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
     * Notes a command's use, and tells it which commands of other queues it must come after. Users order their own commands
     * among each other.
     *
     * @param ordered whether the command is an algorithm's
     */
    void visit(Use use, Sequencer queue, long number, boolean ordered, Reporter command) {
        if (use.bytes() == 0) return;
        boolean writes = use.access().writes();
        boolean binding = ordered && !queue.equals(use.movedTo());
        boolean noted = false;
        for (Visit visit : visits) {
            if (!visit.queue.equals(queue)) {
                boolean waived = use.movedTo() != null && !visit.queue.equals(use.movedTo());
                if ((ordered || visit.ordered)
                        && !waived
                        && visit.conflictsWith(use)
                        && !visit.queue.hasPassed(visit.number)) command.follow(visit.queue, visit.number);
            } else if (visit.writes == writes
                    && visit.ordered == binding
                    && visit.from == use.address()
                    && visit.to == use.end()) {
                visit.number = number;
                noted = true;
            } else if (visit.ordered && !writes && visit.number < number && visit.conflictsWith(use)) {
                command.readsFrom = Math.max(command.readsFrom, visit.number);
            }
        }
        if (!noted) add(new Visit(queue, writes, binding, use, number));
    }

    private void add(Visit fresh) {
        Visit[] all = new Visit[visits.length + 1];
        int count = 0;
        for (Visit visit : visits) {
            if (visit.queue.hasPassed(visit.number)) continue;
            boolean alike =
                    visit.queue.equals(fresh.queue) && visit.writes == fresh.writes && visit.ordered == fresh.ordered;
            if (alike && visits.length >= MOST_VISITS) {
                fresh.from = Math.min(fresh.from, visit.from);
                fresh.to = Math.max(fresh.to, visit.to);
            } else {
                all[count++] = visit;
            }
        }
        all[count++] = fresh;
        visits = count == all.length ? all : Arrays.copyOf(all, count);
    }

    /** The commands that the host's own access must come after. */
    Positions predecessorsOfHost(Use use) {
        Positions found = new Positions();
        for (Visit visit : visits) {
            if (visit.conflictsWith(use)) found.add(visit.queue, visit.number);
        }
        return found;
    }
}
