package dev.merapi.runtime;

import dev.merapi.error.ComputeException;
import dev.merapi.internal.runtime.virtual.MappedRange;
import dev.merapi.kernel.DevicePtr;

/**
 * Reserved addresses, into which physical memory is mapped. A launch is refused with {@code INVALID_ACCESS} unless all
 * within the bounds of each of its pointers is mapped, and is writable where the kernel may write. A copy, a fill and
 * host access need only the bytes that they touch.
 */
public sealed interface AddressRange extends AutoCloseable permits MappedRange {
    /** {@return its size} */
    long bytes();

    /**
     * Maps the whole of {@code memory} at an offset, for reading and writing.
     *
     * @throws ComputeException {@code INVALID_VALUE} if the offset is off the granularity, a part is mapped already or
     *     the memory is of another context; {@code INVALID_SIZE} for an overrun
     */
    void map(long offset, PhysicalMemory memory);

    /**
     * Takes back mappings, after the queued work that uses this range.
     *
     * @throws ComputeException {@code INVALID_VALUE} unless the part consists of whole mappings; {@code INVALID_SIZE}
     *     if it is empty or overruns
     */
    void unmap(long offset, long bytes);

    /**
     * Sets the rights of mappings, after the queued work that uses this range.
     *
     * @throws ComputeException as {@link #unmap} does
     */
    void protect(long offset, long bytes, AccessRights rights);

    /** {@return a pointer whose bounds are the whole range} */
    <T> DevicePtr<T> pointer(Class<T> type);

    /**
     * {@return a pointer whose bounds are {@code count} elements from a byte offset}
     *
     * @throws ComputeException {@code INVALID_SIZE} for an overrun; {@code INVALID_VALUE} for an offset that is not
     *     aligned for the type
     */
    <T> DevicePtr<T> pointer(Class<T> type, long offset, long count);

    /** Unmaps everything after the queued work that uses it, and frees the addresses. */
    @Override
    void close();
}
