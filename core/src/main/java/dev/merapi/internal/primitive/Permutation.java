package dev.merapi.internal.primitive;

import java.io.Serializable;

/**
 * A pseudo-random bijection of {@code [0, size)}: a Feistel network over the next power of two, applied again until its
 * result is in range. Its rounds add, since a network of exclusive-ors gives only even permutations.
 */
public record Permutation(long size, long seed, int lowBits, int highBits) implements Serializable {
    /** Halves of fewer bits mix too slowly. */
    private static final int MIN_BITS = 8;

    private static final int DOUBLE_ROUNDS = 6;
    private static final long GOLDEN_RATIO = 0x9E3779B97F4A7C15L;

    public static Permutation of(long size, long seed) {
        int bits = Math.max(MIN_BITS, Long.SIZE - Long.numberOfLeadingZeros(Math.max(1, size) - 1));
        return new Permutation(size, mix(seed), bits / 2, bits - bits / 2);
    }

    public long apply(long index) {
        long lowMask = (1L << lowBits) - 1;
        long highMask = (1L << highBits) - 1;
        long value = index;
        do {
            long low = value & lowMask;
            long high = value >>> lowBits;
            for (long round = 0; round < DOUBLE_ROUNDS; round++) {
                low = (low + mix(seed + 2 * round * GOLDEN_RATIO + high)) & lowMask;
                high = (high + mix(seed + (2 * round + 1) * GOLDEN_RATIO + low)) & highMask;
            }
            value = high << lowBits | low;
        } while (value >= size);
        return value;
    }

    /** The finalizer of SplitMix64. */
    public static long mix(long bits) {
        long mixed = (bits ^ (bits >>> 30)) * 0xBF58476D1CE4E5B9L;
        mixed = (mixed ^ (mixed >>> 27)) * 0x94D049BB133111EBL;
        return mixed ^ (mixed >>> 31);
    }
}
