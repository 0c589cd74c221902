package dev.merapi.internal.runtime.operation;

import dev.merapi.internal.runtime.memory.Memory;
import dev.merapi.internal.runtime.queue.Sequencer;
import java.util.ArrayList;
import java.util.List;

/** The other queues of a call's targets, and of those of its ranges that the runtime cannot watch. */
public final class Homes {
    private final Sequencer queue;
    private final List<Sequencer> homes = new ArrayList<>(2);
    private boolean hasUnseen;

    /** The memory of a range, with the range's own queue. */
    public record Range(Sequencer home, Memory memory, boolean written) {}

    /** For a call that runs on {@code queue}. */
    public Homes(Sequencer queue) {
        this.queue = queue;
    }

    /** Comes before the call is queued. */
    public void add(Range range) {
        Sequencer home = range.home();
        if (home.equals(queue) || home.isClosed()) return;
        boolean unseen = home.isOpaque() || range.memory().isExposed();
        if (unseen) {
            try (var _ = range.memory().core.gate.enter()) {
                queue.follow(home, home.last());
            }
        }
        if ((unseen || range.written()) && !homes.contains(home)) homes.add(home);
        hasUnseen |= unseen;
    }

    /** Inside the gate: tells them the number of a command of the call. */
    public void tell(long number) {
        for (Sequencer home : homes) {
            if (hasUnseen) home.followUnlessClosed(queue, number);
            else home.noteGuest(queue, number);
        }
    }
}
