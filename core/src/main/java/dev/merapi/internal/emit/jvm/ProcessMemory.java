package dev.merapi.internal.emit.jvm;

import java.lang.foreign.MemorySegment;

/** All of the process's memory, with addresses as offsets. */
public final class ProcessMemory {
    /** User addresses have at most 56 bits. */
    public static final long ADDRESS_MASK = (1L << 56) - 1;

    /** It has room for an offset from any of them. With a size near Long.MAX_VALUE, HotSpot would not vectorise loops. */
    private static final long BYTES = 1L << 57;

    /** A constant, so that HotSpot reduces an access to one comparison and the load or store. */
    @SuppressWarnings("restricted") // A kernel checks its own bounds.
    public static final MemorySegment ALL = MemorySegment.NULL.reinterpret(BYTES);

    private ProcessMemory() {}
}
