package dev.merapi.internal.bytecode.capture;

/** How a captured value goes into a kernel's words. */
public enum Argument {
    NUMBER(1),
    ORDINAL(1),
    /** The base, the length and the position. */
    POINTER(3),
    /** The address, which the runtime fills in, and the length. */
    ARRAY(2);

    final int words;

    Argument(int words) {
        this.words = words;
    }
}
