package dev.merapi.internal.runtime.fault;

import java.util.ArrayList;
import java.util.List;

/**
 * One queue's open outcomes, for as long as they have met no stain but their own and nobody else has met those. If none
 * of them has a fault of its own, all are sound, and only the stained pieces refer to them. So they need not be judged.
 */
public final class Streak {
    /** That of outcomes which are in none. */
    public static final Streak NONE = new Streak(false);

    private final List<Stains.Piece> stained = new ArrayList<>();
    private boolean intact;

    public Streak() {
        this(true);
    }

    private Streak(boolean intact) {
        this.intact = intact;
    }

    public boolean isIntact() {
        return intact;
    }

    /** Takes a piece that has no live stain but this streak's. */
    void take(Stains.Piece piece) {
        piece.streak = this;
        if (intact) stained.add(piece);
    }

    /** Notes that one of its outcomes reads or writes a piece that has a live stain. */
    void meet(Stains.Piece piece) {
        if (piece.streak.equals(this)) return;
        piece.streak.breakOff();
        breakOff();
    }

    /** Leaves its outcomes to be judged one by one. */
    public void breakOff() {
        if (!intact) return;
        intact = false;
        stained.clear();
    }

    /** Forgets its outcomes, all of which have run without a fault. It is intact, and stays so for the next ones. */
    public void wipe() {
        while (!stained.isEmpty()) stained.removeLast().wipe();
    }
}
