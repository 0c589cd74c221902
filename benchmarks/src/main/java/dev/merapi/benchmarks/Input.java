package dev.merapi.benchmarks;

import java.util.Locale;

/** The data of the algorithm cases, by index, as the baseline makes it. The host computes it again to check results. */
public record Input(Kind kind, int log2n) {
    enum Kind {
        RANDOM,
        EQUAL,
        SORTED,
        /** Each bit is set with a chance of one in sixteen. */
        SKEWED
    }

    String name(String algorithm) {
        return kind == Kind.RANDOM ? algorithm : algorithm + "/" + kind.name().toLowerCase(Locale.ROOT);
    }

    int size() {
        return 1 << log2n;
    }

    long longAt(long i) {
        return switch (kind) {
            case RANDOM -> mix(i);
            case EQUAL -> mix(0);
            case SORTED -> i << (63 - log2n);
            case SKEWED -> mix(i) & mix(i + (1L << 40)) & mix(i + (2L << 40)) & mix(i + (3L << 40));
        };
    }

    int intAt(long i) {
        return (int) (longAt(i) >>> 32);
    }

    float floatAt(long i) {
        return (float) (longAt(i) >>> 40) * 0x1p-24f;
    }

    /** Runs of 100; one run; no two equal; and runs of random length. */
    int runKeyAt(long i) {
        return switch (kind) {
            case RANDOM -> (int) (i / 100);
            case EQUAL -> 0;
            case SORTED -> (int) i;
            case SKEWED -> intAt(i) & 1;
        };
    }

    /** SplitMix64. */
    public static long mix(long seed) {
        long z = (seed + 1) * 0x9E3779B97F4A7C15L;
        z = (z ^ (z >>> 30)) * 0xBF58476D1CE4E5B9L;
        z = (z ^ (z >>> 27)) * 0x94D049BB133111EBL;
        return z ^ (z >>> 31);
    }
}
