package dev.merapi.benchmarks.rows;

import static dev.merapi.benchmarks.Input.mix;

/** How the two sorted sides of a merge or a set operation lie to each other. Each side's keys rise by random gaps. */
enum Overlap {
    /** Each side has a random half of the same keys. */
    RANDOM,
    /** Each side has every key, 64 times on average. */
    SKEWED,
    /** All of the left comes before all of the right. */
    DISJOINT;

    long gapAt(long i, boolean isRight) {
        long random = mix(i + (isRight ? Shape.STREAM : 0));
        if (this == SKEWED) return (random & 63) == 0 ? 1 : 0;
        return 1L + Long.numberOfTrailingZeros(random);
    }

    long leastBits(boolean isRight) {
        return this == DISJOINT && isRight ? 0 : Long.MIN_VALUE;
    }
}
