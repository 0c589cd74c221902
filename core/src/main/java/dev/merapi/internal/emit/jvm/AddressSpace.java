package dev.merapi.internal.emit.jvm;

import java.lang.foreign.MemorySegment;

/** All of the process's memory, with addresses as offsets. */
public final class AddressSpace {
    /** A constant, so that HotSpot reduces an access to one comparison and the load or store. */
    @SuppressWarnings("restricted") // A kernel checks its own bounds.
    public static final MemorySegment ALL = MemorySegment.NULL.reinterpret(Long.MAX_VALUE);

    private AddressSpace() {}
}
