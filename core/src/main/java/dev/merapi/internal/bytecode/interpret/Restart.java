package dev.merapi.internal.bytecode.interpret;

/** Unwinds the interpreter from an attempt at a kernel that has found out what it should have known from the start. */
public final class Restart extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public Restart() {
        super(null, null, false, false);
    }
}
