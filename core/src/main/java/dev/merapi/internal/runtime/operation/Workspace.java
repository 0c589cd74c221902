package dev.merapi.internal.runtime.operation;

import dev.merapi.internal.driver.DeviceInfo;
import dev.merapi.internal.kernel.BlockShape;
import dev.merapi.internal.kernel.ElementType;
import dev.merapi.internal.kernel.Pointer;
import dev.merapi.kernel.KernelBody;

/**
 * What one algorithm call needs of the runtime, on one queue. It is confined to one thread, and workspaces of one queue
 * exclude each other, though one thread may nest them. Nothing here calls the driver unless it must.
 */
public interface Workspace extends AutoCloseable {
    DeviceInfo device();

    /** Pooled memory of unspecified content, aligned to 256 bytes, that returns in queue order on {@link #close}. */
    <T> Pointer<T> scratch(ElementType<T> type, long count);

    /** Queues a fill of the next {@code count} elements with zero bytes. */
    void zero(Pointer<?> target, long count);

    /** Queues a launch of whole blocks, whose size is part of the code. */
    void launch(long blocks, BlockShape shape, int dynamicSharedBytes, KernelBody body);

    /** Queues a launch of exactly {@code threads} independent threads. */
    void launch(long threads, KernelBody body);

    /**
     * Whether a kernel that was launched since the last {@link #receive} has a place where it can fault. If one does
     * fault, the later ones still run, and can ask {@code Intrinsics.hasFaulted}.
     */
    boolean mayFault();

    /** A place for one result, in memory that the host reads without a copy where the device has such memory. */
    <T> Pointer<T> mailbox(ElementType<T> type);

    /** Waits for the queue, throws its fault if it has one, and reads a mailbox. A second read does not wait again. */
    <T> T receive(Pointer<T> mailbox);

    /**
     * At least {@code words} longs that the queue keeps between calls, so that no launch is spent on clearing them. A
     * kernel writes only words whose high 30 bits are the epoch, and no word has this epoch yet.
     */
    Board board(long words);

    /** Epoch-tagged words. The epoch is above 0 and below 2^30. */
    record Board(Pointer<Long> words, int epoch) {}

    @Override
    void close();
}
