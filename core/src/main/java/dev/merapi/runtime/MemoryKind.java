package dev.merapi.runtime;

/** Where memory lives. Kernels reach every kind. */
public enum MemoryKind {
    /** On the device, where kernels reach it fastest. */
    DEVICE,
    /** Pinned on the host, where kernels and copies reach it over the bus. */
    HOST,
    /** Moved between the host and the device as each touches it. */
    MANAGED
}
