package dev.merapi.internal.profile;

import dev.merapi.internal.artifact.KernelLabel;

/** Something that the runtime did, and that a profile shows. */
public sealed interface Activity {
    /** A kernel went from a lambda or from SPIR-V to the device's code. */
    record Compile(KernelLabel kernel) implements Activity {}

    record Launch(KernelLabel kernel, long threads) implements Activity {}

    /** A copy or a fill. The kind is such as "host to device" or "fill". */
    record Copy(String kind, long bytes) implements Activity {}

    record Allocation(String memoryKind, long bytes) implements Activity {}
}
