package dev.merapi.internal.spirv;

/** What bounds the time, memory and stack that a module can cost. docs/spirv.md states each. */
final class Limits {
    static final int MODULE_BYTES = 64 << 20;
    /** The specification's own limit. */
    static final int ID_BOUND = 4_194_303;

    static final int TYPE_DEPTH = 64;
    static final int CONSTANT_DEPTH = 128;
    static final int CALL_DEPTH = 64;
    static final int BLOCKS_IN_FUNCTION = 32_768;
    static final long TYPE_BYTES = 1L << 40;
    /** The scalars and composites within one value that is held in registers. */
    static final int VALUE_PARTS = 65_536;

    static final int KERNEL_OPERATIONS = 1_000_000;
    static final int PROGRAM_OPERATIONS = 16_000_000;
    static final int GLOBAL_BYTES = 256 << 20;
    static final int SHARED_BYTES = 16 << 20;
    /** What a thread may have on NVIDIA's devices. */
    static final int PRIVATE_BYTES = 512 << 10;
    /** With the three words of our own, this stays within the 4 KiB that every back end passes. */
    static final int ARGUMENT_BYTES = 4_000;
    /** What device allocations are aligned to. */
    static final int ALIGNMENT = 256;

    private Limits() {}
}
