package dev.merapi.benchmarks;

import java.util.OptionalLong;

/** The median time of one case at 2<sup>log2n</sup> elements, and its result's digest if the suite makes one. */
record Timing(String name, int log2n, double micros, OptionalLong digest) {
    Timing(String name, int log2n, double micros) {
        this(name, log2n, micros, OptionalLong.empty());
    }
}
