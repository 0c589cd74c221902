package dev.merapi.runtime;

import dev.merapi.error.ComputeException;
import dev.merapi.internal.runtime.RecordingQueue;
import dev.merapi.internal.runtime.RuntimeQueue;
import dev.merapi.kernel.DevicePtr;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.CompletableFuture;

/**
 * Runs commands in order, and returns before they finish. Different queues overlap unless {@link #waitFor} orders them,
 * but a command comes after the algorithms, on any queue, that write what it reads or that use what it writes. A queue
 * that is unreachable closes by itself.
 *
 * <p>A fault in a kernel is the exception that Java would throw. It spoils the memory that the command may write, and so
 * does every command that reads spoilt memory, on any queue. The host's read of such memory throws the fault. So does
 * the launching thread's next wait for the queue, once: {@link #finish()}, {@link Event#await()}, a future, a copy to
 * the host, or host access through a pointer to memory that the queue has used. After either, the memory's content is
 * unspecified. No wait holds a virtual thread's carrier, and none is ended by an interrupt.
 */
public sealed interface CommandQueue extends Commands, AutoCloseable permits RuntimeQueue, RecordingQueue {
    /** {@return the context that this queue belongs to} */
    Context context();

    /**
     * {@return zeroed memory from the context's {@linkplain Context#pool() pool}} Neither this call nor closing the
     * memory waits for queued work. Every queue of the context may use it.
     *
     * @throws ComputeException as {@link Context#allocate(Class, long, MemoryKind)} does
     */
    <T> Allocation<T> allocate(Class<T> type, long count, MemoryKind kind);

    /**
     * Closes every allocation and vector that was made on this queue and is still open, the results of algorithms too. It
     * ends a job that has a queue to itself and may have failed half-way. The queue stays usable.
     */
    void closeAllocations();

    /**
     * Copies a whole segment to the device: an array by {@code MemorySegment.ofArray}, native memory or a mapped file.
     * The source has been read when this returns, so it may then be changed or closed. To that end a large copy may wait
     * for earlier commands; a copy from {@link MemoryKind#HOST} memory through its pointer never does.
     *
     * @throws ComputeException {@code INVALID_SIZE} for an overrun, or for a size that is no whole number of elements;
     *     {@code INVALID_VALUE} if the source and the target overlap
     */
    void copy(MemorySegment source, DevicePtr<?> target);

    /**
     * Fills a whole segment from the device, and waits for that.
     *
     * @throws ComputeException {@code INVALID_SIZE} for an overrun, or for a size that is no whole number of elements;
     *     {@code INVALID_ACCESS} for a read-only segment; {@code INVALID_VALUE} if the source and the target overlap
     */
    void copy(DevicePtr<?> source, MemorySegment target);

    /**
     * Like {@link #copy(MemorySegment, DevicePtr)}, but it never waits for the queue's earlier work, so the transfer
     * overlaps that. It returns when the segment has been read, and the target changes at this point of the queue. Until
     * then, the copy takes as much pooled device memory as the segment is large.
     *
     * @throws ComputeException as {@link #copy(MemorySegment, DevicePtr)} does
     */
    void copyAsync(MemorySegment source, DevicePtr<?> target);

    /**
     * Fills a whole segment with what the source holds at this point of the queue, and does not wait. Until it is done,
     * the copy takes as much pooled device memory as the segment is large.
     *
     * @return a future that completes when the segment is filled, or with the fault that has spoilt the source, or with one of
     *     this thread's own on this queue
     * @throws ComputeException as {@link #copy(DevicePtr, MemorySegment)} does; {@code INVALID_ACCESS} for a segment
     *     that is confined to one thread
     */
    CompletableFuture<Void> copyAsync(DevicePtr<?> source, MemorySegment target);

    /**
     * Moves the next {@code count} elements of managed memory ahead of their use. A device may ignore this.
     *
     * @param memory the first element
     * @param count the number of elements
     * @param destination {@link MemoryKind#DEVICE} or {@link MemoryKind#HOST}
     * @throws ComputeException {@code INVALID_VALUE} for other memory or another destination
     */
    void prefetch(DevicePtr<?> memory, long count, MemoryKind destination);

    /**
     * Runs recorded commands. Their memory is checked again. A graph that holds an algorithm is ordered with other queues
     * as one algorithm is.
     *
     * @throws ComputeException {@code INVALID_VALUE} for a graph of another context
     */
    void replay(Graph graph);

    /** {@return an event that is done when all that is queued so far is} */
    Event mark();

    /** Makes later commands wait for an event. The caller waits only for an event of another context. */
    void waitFor(Event event);

    /**
     * Waits for all that is queued, prints what kernels printed, and throws the first fault that nobody has been
     * given, or else one of this thread's own. The other faults are not thrown later, but still spoil their memory.
     */
    void finish();

    /**
     * {@return the {@code CUstream}, {@code hipStream_t} or {@code cl_command_queue}; 0 on the CPU} From now on, host
     * access and freeing also wait for what native libraries put on it.
     */
    long nativeHandle();

    /** Does what {@link #finish()} does, and frees the queue. The default queue only finishes, and stays open. */
    @Override
    void close();
}
