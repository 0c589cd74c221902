package dev.merapi.internal.runtime;

import dev.merapi.internal.driver.Placement;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** Host memory of the runtime's own, pinned where the device has such memory. Its user sees to the ordering. */
final class HostBuffer extends Resource {
    final MemorySegment bytes;

    private HostBuffer(RuntimeContext context, MemorySegment bytes, Runnable free) {
        super(context, "buffer", Lifetime.Release.afterUse(free));
        this.bytes = bytes;
    }

    /** The content is unspecified. */
    static HostBuffer allocate(RuntimeContext context, long size) {
        if (!context.device().hasPinnedMemory()) {
            Arena arena = Arena.ofShared();
            return new HostBuffer(context, arena.allocate(size, Heap.ALIGNMENT), arena::close);
        }
        Heap heap = context.heap;
        long address = heap.allocate(Placement.HOST, size);
        return new HostBuffer(context, Memory.at(address, size), () -> heap.free(Placement.HOST, address, size));
    }
}
