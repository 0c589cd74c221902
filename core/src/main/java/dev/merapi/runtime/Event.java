package dev.merapi.runtime;

import dev.merapi.error.ComputeException;
import dev.merapi.internal.runtime.RuntimeEvent;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/** A point in a queue. It needs no closing. */
public sealed interface Event permits RuntimeEvent {
    /** {@return whether the queue has passed this point} It does not wait. */
    boolean isDone();

    /** Waits until the queue has passed this point, and throws as {@link CommandQueue#finish()} does for the commands before it. */
    void await();

    /** {@return a future that completes as {@link #await()} would} Cancelling it stops no work, and leaves a fault to the next wait. */
    CompletableFuture<Void> future();

    /**
     * {@return the time from an earlier event to this one, by the device's clock} It waits for both.
     *
     * @throws ComputeException {@code INVALID_VALUE} for an event of another context
     */
    Duration since(Event start);
}
