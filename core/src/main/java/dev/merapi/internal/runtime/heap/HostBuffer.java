package dev.merapi.internal.runtime.heap;

import dev.merapi.internal.driver.Placement;
import dev.merapi.internal.runtime.device.Devices;
import dev.merapi.internal.runtime.lifetime.ContextCore;
import dev.merapi.internal.runtime.lifetime.Lifetime;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** Host memory of the runtime's own, pinned where the device has such memory. Its user sees to the ordering. */
public final class HostBuffer {
    public final MemorySegment bytes;
    private final Lifetime lifetime;

    private HostBuffer(ContextCore core, MemorySegment bytes, Runnable free) {
        this.bytes = bytes;
        this.lifetime = Lifetime.of(this, core, "buffer", Lifetime.Release.afterUse(free));
    }

    /** The content is unspecified. */
    public static HostBuffer allocate(Heap heap, long size) {
        if (!heap.core.device.hasPinnedMemory()) {
            Arena arena = Arena.ofShared();
            return new HostBuffer(heap.core, arena.allocate(size, Heap.ALIGNMENT), arena::close);
        }
        long address = heap.allocate(Placement.HOST, size);
        return new HostBuffer(
                heap.core, Devices.hostMemory(address, size), () -> heap.free(Placement.HOST, address, size));
    }

    public void close() {
        lifetime.close();
    }
}
