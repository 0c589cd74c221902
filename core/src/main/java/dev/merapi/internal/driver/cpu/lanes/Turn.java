package dev.merapi.internal.driver.cpu.lanes;

import java.util.function.LongSupplier;

/**
 * One core's side of a {@link Contest}: which form runs its next piece, and how long that is. A piece may be many short strips or blocks,
 * of which it times only the first few.
 *
 * <p>Items may differ in cost a hundredfold. So a trial grows in steps until it has its time, and the leader then runs as many items again.
 * The trial is compared with the fastest of the leader's pieces around it.
 */
final class Turn {
    /** A trial takes a few, so that HotSpot sees a loop that goes round, and moves out of it what it can. */
    static final int LEAST_GROUPS = 4;

    /** A shorter time says more of the clock and the caches than of the code. */
    private static final long SAMPLE_NANOS = 8_000;

    private static final int GROWTH = 4;

    private final LongSupplier clock;
    private final Part part;
    private final Contest contest;
    private final Part.Occasion occasion;
    private final long least;
    private final boolean hasLanes;
    private boolean ledByLanes;
    private boolean trial;

    /** The items that the piece may still take. */
    private long free;

    private boolean timed;
    private long start;
    private long timedNanos;
    private long timedItems;
    private long unreported;

    /** This core's own times for an item of the leader, as in the contest; 0 before its first piece. */
    private double latest;

    private double recent;

    /** The time of a trial that awaits the leader's next piece, or 0; and that for each of its items. */
    private long triedNanos;

    private double triedEach;

    /** @param least the fewest items that lanes should take, or 0 if there are none */
    Turn(Part part, long least, Part.Occasion occasion) {
        this(part, least, occasion, System::nanoTime);
    }

    Turn(Part part, long least, Part.Occasion occasion, LongSupplier clock) {
        this.clock = clock;
        this.part = part;
        this.contest = part.contest;
        this.occasion = occasion;
        this.hasLanes = least > 0;
        this.least = Math.max(least, 1);
        if (part.isForced() || part.isRefused()) {
            ledByLanes = hasLanes;
            free = Long.MAX_VALUE;
        }
    }

    /** Chooses the form for what comes next, and gives the most items that it should take. */
    long choose() {
        if (free < least) startPiece();
        return trial ? Math.clamp(GROWTH * timedItems, least, free) : free;
    }

    private void startPiece() {
        boolean lanesLead = hasLanes && contest.lanesLead();
        if (lanesLead != ledByLanes || recent == 0) recent = latest = contest.recent();
        ledByLanes = lanesLead;
        trial = hasLanes && contest.startsTrial(least);
        // Only a trial changes the lead, and one may have ended just now.
        if (trial) ledByLanes = contest.lanesLead();
        timed = true;
        free = Math.max(contest.pieceOf(trial, trial ? recent : Math.max(recent, latest)), least);
    }

    boolean inLanes() {
        return ledByLanes != trial;
    }

    void begin() {
        if (timed) start = clock.getAsLong();
    }

    void end(long items) {
        free -= items;
        if (!trial) unreported += items;
        if (!timed) return;
        timedNanos += clock.getAsLong() - start;
        timedItems += items;
        if (timedNanos >= SAMPLE_NANOS || free < least) report();
    }

    private void report() {
        double each = timedItems == 0 ? recent : (timedNanos + 1.0) / timedItems;
        if (trial) {
            triedNanos = timedNanos + 1;
            triedEach = each;
            free = Math.max(timedItems, least);
        } else if (triedNanos > 0) {
            judge(Math.min(recent, each));
        } else {
            recent = Math.min(latest, each);
            latest = each;
            if (ledByLanes == contest.lanesLead()) contest.recordLeader(each, unreported);
            unreported = 0;
            if (!hasLanes) part.consider(occasion);
        }
        timed = trial;
        trial = false;
        timedNanos = timedItems = 0;
    }

    private void judge(double leaderEach) {
        contest.recordTrial(triedNanos, triedEach / leaderEach);
        triedNanos = free = 0;
    }

    /** Ends the core's work, also after an exception. */
    void close() {
        while (timed) report();
        if (recent > 0) contest.earn(unreported);
    }
}
