package dev.merapi.benchmarks;

import dev.merapi.runtime.Context;

/** Merapi's side of a comparison. Its cases have the names that its baseline prints. */
@FunctionalInterface
public interface Suite {
    /** Makes inputs of 2<sup>log2n</sup> elements, measures each case on them, and frees them. */
    void run(Context gpu, int log2n, Cases cases);
}
