package dev.merapi.internal.driver.cpu.lanes;

import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Times the scalar form of some code against its lanes, on pieces of the real work. The leader does nearly all of it, and earns the other
 * form a share of its time for trials.
 *
 * <p>Only the clock tells when HotSpot has compiled vector code, which is up to a hundred times slower than scalar code until then. It also
 * shows when that code is thrown away again, and where lanes never gain. Items may differ much in cost, and any piece may lose its core for
 * milliseconds. So a trial is compared with the leader's pieces next to it, and is only one vote.
 *
 * <p>Cores update it with no lock, which they would wait for longer than for their pieces. A lost update only delays a choice.
 */
final class Contest {
    /** The time that the scalar form takes, on all cores together, before lanes are worth their compiling. */
    static final long PATIENCE_NANOS = 150_000_000;

    /** A first launch is not slowed for the sake of later ones, unless it is as long as this. */
    static final long FIRST_LAUNCH_NANOS = 3_000_000_000L;

    private static final double PIECE_NANOS = 100_000;

    /** The leader's time for each unit of a trial's. It is the least after a change of lead, and grows once trials have had their youth. */
    private static final double LEAST_RATIO = 5;

    private static final double MOST_RATIO = 200;
    private static final double LANES_YOUTH_NANOS = 300_000_000;
    private static final double SCALAR_YOUTH_NANOS = 200_000;

    /** A form that is this much slower gets the shortest trials. Many short calls get lanes compiled soonest. */
    private static final double HOPELESS = 3;

    private static final double NEAR = 2;

    /** How much slower lanes are taken to be before their first trial. */
    private static final double UNTRIED = 50;

    /** A vote is the logarithm of how much faster a trial was, within this bound. */
    private static final double STRONGEST_VOTE = 0.5;

    private static final double WEIGHT_OF_VOTE = 0.25;
    private static final double WINNING_SCORE = 0.04;

    /** What lanes have saved in one part of a kernel pays for so much more haste in the others. */
    private static final int HASTE = 8;

    /** One for all parts of a kernel: whether lanes have led in any. */
    private final AtomicBoolean proven;

    private volatile boolean lanesLead;

    /** The leader's nanoseconds for an item: in its latest piece, and in the faster of its last two. */
    private double latest = Double.POSITIVE_INFINITY;

    private double recent = Double.POSITIVE_INFINITY;

    /** How many times as long as the leader the other form has last taken. */
    private double handicap = UNTRIED;

    private double score = -STRONGEST_VOTE;
    private double spentNanos;
    private double credit;
    private double triedNanos;
    private final AtomicBoolean trying = new AtomicBoolean();

    Contest(AtomicBoolean proven) {
        this.proven = proven;
    }

    boolean lanesLead() {
        return lanesLead;
    }

    /** Whether the work so far justifies compiling. */
    boolean isWorthLanes(boolean firstLaunch) {
        return spentNanos >= (firstLaunch ? FIRST_LAUNCH_NANOS : PATIENCE_NANOS);
    }

    /** The lanes are there, and have earned nothing yet. */
    void begin() {
        credit = 0;
    }

    /** Whether the form that is behind may run a piece of at least so many items now. One core at a time does, and records it. */
    boolean startsTrial(long least) {
        return credit >= least * recent * handicap && !trying.get() && !trying.getAndSet(true);
    }

    /** The leader's nanoseconds for an item, on any core. */
    double recent() {
        return recent;
    }

    /** The items of the next piece, where the leader takes so long for one. */
    long pieceOf(boolean trial, double nanosEach) {
        return trial && handicap > HOPELESS ? 0 : (long) (PIECE_NANOS / nanosEach / (trial ? handicap : 1));
    }

    /** @param items those of the timed piece, and those that ran before it with no clock */
    void recordLeader(double nanosEach, long items) {
        recent = Math.min(latest, nanosEach);
        latest = nanosEach;
        earn(items);
    }

    /** Takes items that the leader has run. */
    void earn(long items) {
        if (items == 0) return;
        double nanos = items * recent * (!lanesLead && triedNanos < LANES_YOUTH_NANOS && proven.get() ? HASTE : 1);
        double age = Math.max(1, triedNanos / (lanesLead ? SCALAR_YOUTH_NANOS : LANES_YOUTH_NANOS));
        spentNanos += nanos;
        credit += nanos / Math.min(LEAST_RATIO * age * age, MOST_RATIO);
    }

    /** @param ratio how many times as long as the leader it took for an item */
    void recordTrial(long nanos, double ratio) {
        handicap = Math.min(ratio, 2 * handicap);
        // Beyond that, the trial has most likely waited for its core.
        double own = nanos * handicap / ratio;
        credit -= own;
        // Lanes that come near are compiled, and have nothing more to wait for.
        triedNanos += !lanesLead && ratio < NEAR ? own * HASTE : own;
        score += WEIGHT_OF_VOTE * (Math.clamp(-Math.log(ratio), -STRONGEST_VOTE, STRONGEST_VOTE) - score);
        if (score >= WINNING_SCORE) changeLead(ratio);
        trying.set(false);
    }

    private void changeLead(double ratio) {
        proven.set(true);
        lanesLead = !lanesLead;
        score = -score;
        recent *= ratio;
        latest = recent;
        handicap = 1 / ratio;
        credit = 0;
        triedNanos = 0;
    }
}
