package dev.merapi.internal.runtime.virtual;

import dev.merapi.internal.runtime.lifetime.ContextCore;
import dev.merapi.internal.runtime.queue.Resource;
import dev.merapi.runtime.PhysicalMemory;
import java.util.concurrent.atomic.AtomicInteger;

/** Physical memory, as its owner holds it. */
public final class Pages extends Resource implements PhysicalMemory {
    final Handle handle;

    /** The driver's memory, which lives while its owner or a mapping holds it. */
    static final class Handle {
        final long value;
        final long bytes;

        private final AddressSpace space;
        private final AtomicInteger holders = new AtomicInteger(1);
        private boolean written;

        Handle(AddressSpace space, long value, long bytes) {
            this.space = space;
            this.value = value;
            this.bytes = bytes;
        }

        void hold() {
            holders.incrementAndGet();
        }

        void drop() {
            if (holders.decrementAndGet() == 0) space.release(value, bytes);
        }

        /** The memory can be written only through an address, so it gets its first content when it is first mapped. */
        synchronized void writeOnce(Runnable firstContent) {
            if (!written) firstContent.run();
            written = true;
        }
    }

    Pages(ContextCore core, Handle handle) {
        super(core, "physical memory", _ -> handle.drop(), false);
        this.handle = handle;
    }

    @Override
    public long bytes() {
        return handle.bytes;
    }
}
