package dev.merapi.internal.runtime.queue;

import dev.merapi.internal.driver.DriverEvent;
import dev.merapi.internal.runtime.heap.Heap;
import dev.merapi.internal.runtime.heap.HostBuffer;
import dev.merapi.internal.runtime.lifetime.Waits;
import java.lang.foreign.MemorySegment;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/** Stages one queue's small uploads, so that they need not wait for it. One half fills while the other drains. */
public final class UploadRing {
    public static final int LARGEST = 64 << 10;

    private static final int HALF = 4 * LARGEST;
    private static final int ALIGNMENT = 16;

    private final Heap heap;
    private @Nullable HostBuffer buffer;
    private @Nullable DriverEvent otherHalfDrained;
    private int half;
    private int filled;

    UploadRing(Heap heap) {
        this.heap = heap;
    }

    synchronized void upload(Sequencer queue, MemorySegment source, LongFunction<Command> copyFrom, Attempt attempt) {
        queue.requireOpen();
        if (buffer == null) buffer = HostBuffer.allocate(heap, 2L * HALF);
        int bytes = (int) source.byteSize();
        if (filled + bytes > HALF) changeHalves(queue);
        MemorySegment slot = buffer.bytes.asSlice(half * HALF + filled, bytes).copyFrom(source);
        filled += Math.ceilDiv(bytes, ALIGNMENT) * ALIGNMENT;
        queue.submit(copyFrom.apply(slot.address()), attempt);
    }

    private void changeHalves(Sequencer queue) {
        if (otherHalfDrained != null) Waits.on(otherHalfDrained);
        try (DriverEvent _ = otherHalfDrained) {
            otherHalfDrained = null;
        }
        otherHalfDrained = queue.mark(false).event();
        half ^= 1;
        filled = 0;
    }

    /** The queue has closed. */
    synchronized void close() {
        try (DriverEvent _ = otherHalfDrained) {
            if (buffer != null) buffer.close();
        } finally {
            otherHalfDrained = null;
        }
    }
}
