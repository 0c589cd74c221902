package dev.merapi.internal.runtime.heap;

import dev.merapi.internal.driver.Placement;
import dev.merapi.internal.runtime.lifetime.Lifetime;

/** Device memory of the runtime's own. Its user sees to the ordering. */
public final class DeviceBuffer {
    public final long address;
    private final Lifetime lifetime;

    /** The content is unspecified. */
    public DeviceBuffer(Heap heap, long size) {
        long start = heap.allocate(Placement.DEVICE, size);
        this.address = start;
        this.lifetime = Lifetime.of(
                this, heap.core, "buffer", Lifetime.Release.afterUse(() -> heap.free(Placement.DEVICE, start, size)));
    }

    public void close() {
        lifetime.close();
    }
}
