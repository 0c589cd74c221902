package dev.merapi.internal.driver;

/** Recorded commands. */
public interface DriverGraph extends AutoCloseable {
    void replay(DriverQueue queue);

    @Override
    default void close() {}
}
