package dev.merapi.benchmarks;

/**
 * How long a case is warmed, and how often it is then timed. Host code counts in a short call, and HotSpot's best
 * compiler takes many calls to reach it, so such a call is warmed longer.
 */
enum Pace {
    THOROUGH(5, 100_000_000, 1_000_000, 1_500_000_000) {
        @Override
        int rounds(long fastestNanos) {
            return isShort(fastestNanos) ? MOST_ROUNDS : 21;
        }
    },

    /** For a suite of hundreds of cases. {@code rows/trial.cuh} has the same numbers. */
    BRIEF(2, 30_000_000, 150_000, 250_000_000) {
        @Override
        int rounds(long fastestNanos) {
            return Math.clamp(40_000_000 / Math.max(1, fastestNanos), 5, MOST_ROUNDS) | 1;
        }
    };

    private static final int MOST_ROUNDS = 101;
    private static final int SHORT_WARM_UP_CALLS = 20_000;

    private final int leastCalls;
    private final long leastNanos;
    private final long shortCallNanos;
    private final long shortWarmUpNanos;

    Pace(int leastCalls, long leastNanos, long shortCallNanos, long shortWarmUpNanos) {
        this.leastCalls = leastCalls;
        this.leastNanos = leastNanos;
        this.shortCallNanos = shortCallNanos;
        this.shortWarmUpNanos = shortWarmUpNanos;
    }

    /** An odd number, so that the median is one of the times. */
    abstract int rounds(long fastestNanos);

    boolean isWarm(int calls, long elapsedNanos, long fastestNanos) {
        if (calls < leastCalls || elapsedNanos < leastNanos) return false;
        return !isShort(fastestNanos) || calls >= SHORT_WARM_UP_CALLS || elapsedNanos >= shortWarmUpNanos;
    }

    boolean isShort(long nanos) {
        return nanos < shortCallNanos;
    }
}
