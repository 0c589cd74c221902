package dev.merapi.internal.emit.jvm;

import org.jspecify.annotations.Nullable;

/** Decides for one runner which strips of a kernel's independent loops run on lanes, and runs those. Generated code calls it. */
public interface StripLanes {
    /** Begins a strip, and gives its length. The scalar form would take {@code trips} of those that are {@code left}. */
    long begin(int loop, long trips, long left);

    /** The array for the arguments of the strip that has begun, or null if it is the scalar form's. */
    long @Nullable [] arguments(int loop);

    /** Runs the strip on lanes, and leaves its results at the start of an array. */
    void run(int loop, long[] results);

    /** Ends a strip of either form, which has made so many trips. */
    void end(int loop, long trips);
}
