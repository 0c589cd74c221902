package dev.merapi.internal.runtime;

import dev.merapi.error.ComputeException;
import org.jspecify.annotations.Nullable;

/** The steps of a close, all of which run even if some fail. */
final class Closing {
    private final Loss loss;
    private @Nullable Throwable first;

    Closing(Loss loss) {
        this.loss = loss;
    }

    void run(Runnable step) {
        try {
            try {
                step.run();
            } catch (ComputeException e) {
                loss.deferOrThrow(e);
            }
        } catch (Throwable e) {
            if (first == null) first = e;
            else if (!first.equals(e)) first.addSuppressed(e);
        }
    }

    void throwFirstFailure() {
        if (first != null) throw KernelFaults.rethrow(first);
    }
}
