package dev.merapi.runtime;

/** Something that a device may allow on one kind of memory. Later releases may add constants. */
public enum MemoryCapability {
    /** The host reaches it directly, through {@link Allocation#segment()}. */
    HOST_ACCESS,
    /** Kernels' atomics work on it. */
    ATOMICS,
    /** The host may touch it while a kernel runs. If not, that holds for any kernel of the device, whatever memory it uses. */
    CONCURRENT_ACCESS,
    /** The host's atomics and a running kernel's are atomic with each other. */
    CONCURRENT_ATOMICS
}
