package dev.merapi.internal.driver.cudalike;

/** Picks a column of the tables of calls and constants. */
public enum Flavor {
    CUDA,
    HIP
}
