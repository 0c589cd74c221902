package dev.merapi.benchmarks.rows;

import java.util.function.LongSupplier;

/** What a case hands its call to, once its inputs are made. */
@FunctionalInterface
public interface Stopwatch {
    /** Runs {@code call} at least once, each time after {@code prepare}, and then asks for the result's digest. */
    void time(Runnable prepare, Runnable call, LongSupplier digest);
}
