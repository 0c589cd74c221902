package dev.merapi.internal.driver;

/** Where memory lives. */
public enum Placement {
    DEVICE,
    /** Pinned on the host, and reachable by kernels at the same address. */
    HOST,
    MANAGED
}
