package dev.merapi.internal.driver;

/** A point in a queue. It may be closed before it completes, also while a queue waits for it. */
public interface DriverEvent extends AutoCloseable {
    boolean isDone();

    /** Blocks, perhaps in native code. */
    void await();

    /** The device's time from an earlier event. Both are timed and done. */
    long nanosSince(DriverEvent start);

    @Override
    void close();
}
