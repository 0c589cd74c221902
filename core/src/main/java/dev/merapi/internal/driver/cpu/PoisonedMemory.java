package dev.merapi.internal.driver.cpu;

import dev.merapi.internal.emit.jvm.ProcessMemory;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;

/** The shared and private memory of a simulated block. It starts as garbage, so that a read before a write shows. */
final class PoisonedMemory {
    /** As an int or a long it is a huge index, and as a float or a double a huge number. */
    private static final byte POISON = 0x7B;

    private static final long CHUNK_BYTES = 64 * 1024;
    private static final long ALIGNMENT = 16;

    private final HostHeap heap;
    private final List<MemorySegment> chunks = new ArrayList<>();
    private int chunk;
    private long used;

    PoisonedMemory(HostHeap heap) {
        this.heap = heap;
    }

    synchronized long take(long bytes) {
        long size = Math.ceilDiv(Math.max(bytes, 1), ALIGNMENT) * ALIGNMENT;
        while (chunk < chunks.size() && used + size > chunks.get(chunk).byteSize()) {
            chunk++;
            used = 0;
        }
        if (chunk == chunks.size()) {
            long capacity = Math.max(size, CHUNK_BYTES);
            chunks.add(ProcessMemory.ALL.asSlice(heap.allocate(capacity), capacity));
        }
        used += size;
        return chunks.get(chunk).asSlice(used - size, size).fill(POISON).address();
    }

    /** Takes everything back, for the next block. */
    synchronized void reset() {
        chunk = 0;
        used = 0;
    }

    synchronized void free() {
        for (MemorySegment each : chunks) heap.free(each.address());
        chunks.clear();
    }
}
