package dev.merapi.benchmarks;

/** The median time of one case at 2<sup>log2n</sup> elements. */
record Timing(String name, int log2n, double micros) {}
