package dev.merapi.runtime;

/** Something that only some devices have. Later releases may add constants. */
public enum Feature {
    /** Shuffles, votes and the other operations of a warp. */
    WARP_OPERATIONS,
    /** Arithmetic on {@code double}. */
    DOUBLES,
    /** Atomics on 64-bit values. */
    LONG_ATOMICS,
    /** {@link Context#virtualMemory()}. */
    VIRTUAL_MEMORY,
    /** Programs in the vendor's own formats, such as PTX and cubin. Every device loads SPIR-V. */
    NATIVE_BINARIES,
    /** {@link Context#buildProgram}. */
    NATIVE_SOURCE
}
