package dev.merapi.internal.driver;

/** Runs commands in order, and returns before they finish. All memory in a command stays valid until it has run. */
public interface DriverQueue extends AutoCloseable {
    /** One thread at a time launches on a queue. */
    void launch(DriverKernel kernel, Launch launch);

    /** Copies between any two addresses that do not overlap: of any placement, or of ordinary native host memory. */
    void copy(long target, long source, long bytes);

    default void copy2d(long target, long targetPitch, long source, long sourcePitch, long rowBytes, long rows) {
        for (long row = 0; row < rows; row++) copy(target + row * targetPitch, source + row * sourcePitch, rowBytes);
    }

    /** Repeats the low {@code width} bytes of a pattern: 1, 2 or 4, to which the address is aligned. */
    void fill(long target, int pattern, int width, long count);

    /** Moves managed memory ahead of its use, which a back end may ignore. */
    default void prefetch(long address, long bytes, boolean toDevice) {}

    /** An event that completes when all that is queued so far has. */
    DriverEvent mark(boolean timed);

    /** Makes later commands wait for an event of the same context. */
    void waitFor(DriverEvent event);

    /** Whether all that is queued has run. It never blocks. */
    boolean isIdle();

    /** Blocks, perhaps in native code, until all that is queued has run. */
    void finish();

    /** The vendor's stream or queue, or 0. */
    long nativeHandle();

    @Override
    void close();
}
