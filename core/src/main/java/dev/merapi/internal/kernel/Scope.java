package dev.merapi.internal.kernel;

/** The threads among which memory accesses are ordered. */
public enum Scope implements Specialized {
    BLOCK,
    DEVICE,
    /** The device and the host. */
    SYSTEM
}
