package dev.merapi.benchmarks.rows;

import static dev.merapi.benchmarks.Input.mix;

/** An input, as 64 bits for each index, of which an element's key takes the highest. */
enum Shape {
    RANDOM,
    /** Random, and independent of {@link #RANDOM}. */
    OTHER,
    /** In even steps from the least key to the greatest, so the first half is negative. */
    SORTED,
    DESCENDING,
    /** Each bit is set with a chance of one in sixteen. */
    SKEWED,
    NOT_NEGATIVE,
    /** As {@link #NOT_NEGATIVE} but for the last element, so a search has to read all. */
    LAST_NEGATIVE,
    /** As floats -0.5, 0 and 0.5, whose sums are exact in any order. */
    HALVES,
    /** Runs of equal elements, with a mean length of 4. */
    SHORT_RUNS,
    /** The same with 128. */
    RUNS,
    /** The same with 16,384. */
    LONG_RUNS;

    /** The distance between the seeds of independent streams of random numbers. */
    static final long STREAM = 1L << 40;

    long bitsAt(long i, int log2count) {
        long last = (1L << log2count) - 1;
        return switch (this) {
            case RANDOM -> mix(i);
            case OTHER -> mix(i + STREAM);
            case SORTED -> Long.MIN_VALUE + (i << (64 - log2count));
            case DESCENDING -> Long.MIN_VALUE + ((last - i) << (64 - log2count));
            case SKEWED -> mix(i) & mix(i + STREAM) & mix(i + 2 * STREAM) & mix(i + 3 * STREAM);
            case NOT_NEGATIVE -> mix(i) >>> 1;
            case LAST_NEGATIVE -> i == last ? Long.MIN_VALUE : mix(i) >>> 1;
            case HALVES -> ((mix(i) & 1) - (mix(i) >>> 63)) << 62;
            case SHORT_RUNS -> runAt(i, 4);
            case RUNS -> runAt(i, 128);
            case LONG_RUNS -> runAt(i, 16_384);
        };
    }

    /** The records of a run are equal in every field. Any others differ, so that a digest sees their order. */
    long tagAt(long i) {
        return this == SHORT_RUNS || this == RUNS || this == LONG_RUNS ? 0 : i;
    }

    /** One run ends at a random place in each stretch of the mean length, which is a power of two. */
    private static long runAt(long i, long mean) {
        long stretch = i / mean;
        return mix(stretch + (i % mean >= (mix(stretch) & (mean - 1)) ? 1 : 0));
    }
}
