package dev.merapi.runtime;

import dev.merapi.error.ComputeException;
import dev.merapi.internal.runtime.virtual.TaggedGroup;

/**
 * Allocations that together give their physical memory back, and later return at the same addresses. Pointers and
 * graphs stay valid across that; using them in between is refused with {@code INVALID_ACCESS}.
 *
 * {@snippet :
 * MemoryGroup weights = gpu.virtualMemory().group("weights");
 * Allocation<Float> layer = weights.allocate(float.class, 1 << 24);
 * weights.offload(); // the device's memory is free for another phase
 * weights.restore();
 * }
 */
public sealed interface MemoryGroup permits TaggedGroup {
    /** {@return the tag that names it} */
    String tag();

    /**
     * {@return zeroed device memory in this group} It takes a whole number of granules.
     *
     * @throws ComputeException as {@link Context#allocate(Class, long, MemoryKind)} does; {@code INVALID_ACCESS} if the
     *     group is not resident
     */
    <T> Allocation<T> allocate(Class<T> type, long count);

    /** {@return whether its allocations have their physical memory} */
    boolean isResident();

    /** Gives the physical memory back, after queued work, and forgets the content, offloaded content too. */
    void discard();

    /** Moves the content to the host, after queued work, and gives the physical memory back. */
    void offload();

    /**
     * Makes the group resident, with its offloaded content or else zeroed. If that fails part way, the group is left as
     * it was.
     *
     * @throws ComputeException {@code OUT_OF_MEMORY}
     */
    void restore();
}
