package dev.merapi.internal.runtime.lifetime;

/** A queue, as those who wait for it see it. Its commands are numbered from 1. */
public interface Progress {
    /** The number that stands for all that is queued now. */
    long last();

    /** Whether a command is known to have run, without asking the driver. */
    boolean hasPassed(long number);

    /** Asks the driver how far the queue is. It never blocks. */
    void poll();

    void await(long number);

    boolean isClosed();
}
