package dev.merapi.internal.kernel;

/** A relaxed read-modify-write that gives the old value. Floats have only ADD, which rounds as Java's sum does. */
public enum AtomicKind implements Specialized {
    ADD,
    MIN,
    MAX,
    UNSIGNED_MIN,
    UNSIGNED_MAX,
    AND,
    OR,
    XOR,
    EXCHANGE
}
