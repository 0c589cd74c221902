package dev.merapi.internal.runtime.lifetime;

import static dev.merapi.error.ErrorCode.CONTEXT_LOST;

import dev.merapi.error.ComputeException;
import org.jspecify.annotations.Nullable;

/** Sees to it that the crash that ended a context is reported, and that it does not stop anything from closing. */
public final class Loss {
    private boolean reported;
    private @Nullable ComputeException deferred;

    /** Notes an exception that is on its way to the user. */
    public synchronized ComputeException seen(ComputeException failure) {
        reported |= failure.code() == CONTEXT_LOST;
        return failure;
    }

    /** Takes a failure of a close. */
    public synchronized void deferOrThrow(ComputeException failure) {
        if (failure.code() != CONTEXT_LOST) throw failure;
        if (deferred == null) deferred = failure;
    }

    public synchronized void throwIfUnreported() {
        if (deferred != null && !reported) throw seen(deferred);
    }
}
