package dev.merapi.internal.bytecode.interpret;

/** Unwinds the interpreter from a path that has ended in a fault. The path's last block is terminated. */
public final class PathEnd extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public PathEnd() {
        super(null, null, false, false);
    }
}
