package dev.merapi.internal.runtime.lifetime;

import dev.merapi.error.ComputeException;
import org.jspecify.annotations.Nullable;

/** The steps of a close, all of which run even if some fail. */
public final class Closing {
    private final Loss loss;
    private @Nullable Throwable first;

    public Closing(Loss loss) {
        this.loss = loss;
    }

    public void run(Runnable step) {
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

    public void throwFirstFailure() {
        if (first != null) throw Waits.rethrow(first);
    }
}
