package dev.merapi.runtime;

import dev.merapi.error.ComputeException;
import dev.merapi.internal.runtime.virtual.AddressSpace;

/**
 * Device memory whose addresses and pages are managed apart. Sizes and offsets are in bytes, and are multiples of the
 * {@linkplain #granularity() granularity}.
 *
 * {@snippet :
 * long page = memory.granularity();
 * try (PhysicalMemory physical = memory.create(page); AddressRange ring = memory.reserve(2 * page)) {
 *     ring.map(0, physical);
 *     ring.map(page, physical); // the same bytes again
 * }
 * }
 */
public sealed interface VirtualMemory permits AddressSpace {
    /** {@return the size of the smallest piece that can be mapped} */
    long granularity();

    /**
     * {@return zeroed memory that has no address yet}
     *
     * @throws ComputeException {@code INVALID_SIZE} unless the size is a positive multiple of the granularity; {@code
     *     OUT_OF_MEMORY}
     */
    PhysicalMemory create(long bytes);

    /**
     * {@return addresses that have no memory yet}
     *
     * @throws ComputeException {@code INVALID_SIZE} unless the size is a positive multiple of the granularity; {@code
     *     OUT_OF_MEMORY}
     */
    AddressRange reserve(long bytes);

    /** {@return this context's group with the given tag} The first call for a tag makes the group. */
    MemoryGroup group(String tag);
}
