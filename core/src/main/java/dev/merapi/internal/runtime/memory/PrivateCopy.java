package dev.merapi.internal.runtime.memory;

import dev.merapi.internal.runtime.queue.Use;
import java.lang.foreign.MemorySegment;

/**
 * A private copy on the device of what some memory held at one moment. Any threads can fetch it part by part, and hold
 * nothing in between that another call could wait for.
 */
public final class PrivateCopy implements AutoCloseable {
    private final Use copy;

    PrivateCopy(Use copy) {
        this.copy = copy;
    }

    /** Fills a segment with the bytes from an offset on. */
    public void read(long offset, MemorySegment target) {
        Memories memories = Memory.of(copy).memories;
        try (var _ = memories.core.gate.enter()) {
            memories.staging.readSettled(copy.part(offset, target.byteSize()), target);
        }
    }

    @Override
    public void close() {
        copy.resource().close();
    }
}
