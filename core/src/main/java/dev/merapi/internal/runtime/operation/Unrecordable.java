package dev.merapi.internal.runtime.operation;

/** Unwinds a recorded call that needs the host. Whoever knows what the user called turns it into a refusal. */
public final class Unrecordable extends RuntimeException {
    private static final long serialVersionUID = 1L;

    Unrecordable() {
        super(null, null, false, false);
    }
}
