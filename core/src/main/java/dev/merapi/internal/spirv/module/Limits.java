package dev.merapi.internal.spirv.module;

/** What bounds the time, memory and stack that a module can cost. docs/spirv.md states each. */
public final class Limits {
    public static final int MODULE_BYTES = 64 << 20;
    /** The specification's own limit. */
    static final int ID_BOUND = 4_194_303;

    static final int TYPE_DEPTH = 64;
    public static final int CONSTANT_DEPTH = 128;
    public static final int CALL_DEPTH = 64;
    public static final int BLOCKS_IN_FUNCTION = 32_768;
    static final long TYPE_BYTES = 1L << 40;
    /** The scalars and composites within one value that is held in registers. */
    public static final int VALUE_PARTS = 65_536;

    public static final int KERNEL_OPERATIONS = 1_000_000;
    public static final int PROGRAM_OPERATIONS = 16_000_000;
    public static final int GLOBAL_BYTES = 256 << 20;
    public static final int SHARED_BYTES = 16 << 20;
    /** What a thread may have on NVIDIA's devices. */
    public static final int PRIVATE_BYTES = 512 << 10;
    /** With the three words of our own, this stays within the 4 KiB that every back end passes. */
    public static final int ARGUMENT_BYTES = 4_000;
    /** What device allocations are aligned to. */
    public static final int ALIGNMENT = 256;

    private Limits() {}
}
