package dev.merapi.internal.runtime.virtual;

import static dev.merapi.error.ErrorCode.INVALID_SIZE;
import static dev.merapi.error.ErrorCode.OUT_OF_MEMORY;

import dev.merapi.error.ComputeException;
import dev.merapi.internal.driver.DriverVirtualMemory;
import dev.merapi.internal.driver.Placement;
import dev.merapi.internal.runtime.lifetime.ContextCore;
import dev.merapi.internal.runtime.memory.Memories;
import dev.merapi.runtime.MemoryGroup;
import dev.merapi.runtime.VirtualMemory;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;

/** A context's virtual memory. */
public final class AddressSpace implements VirtualMemory {
    final Memories memories;
    final ContextCore core;
    final DriverVirtualMemory driver;

    private final long granularity;
    private final Map<String, TaggedGroup> groups = new ConcurrentHashMap<>();

    public AddressSpace(Memories memories, DriverVirtualMemory driver) {
        this.memories = memories;
        this.core = memories.core;
        this.driver = driver;
        this.granularity = driver.granularity();
    }

    @Override
    public long granularity() {
        return granularity;
    }

    long roundUp(long bytes) {
        return Math.ceilDiv(bytes, granularity) * granularity;
    }

    private void requireGranular(long bytes) {
        if (bytes <= 0 || bytes % granularity != 0) {
            throw new ComputeException(
                    INVALID_SIZE, bytes + " bytes are not a positive multiple of the granularity, " + granularity);
        }
    }

    @Override
    public Pages create(long bytes) {
        try (var _ = core.gate.enter()) {
            requireGranular(bytes);
            long handle = memories.heap.withReclaim(Placement.DEVICE, bytes, () -> {
                long created = driver.create(bytes);
                memories.heap.count(Placement.DEVICE, bytes);
                return created;
            });
            return new Pages(core, new Pages.Handle(this, handle, bytes));
        }
    }

    void release(long handle, long bytes) {
        memories.heap.release(Placement.DEVICE, bytes, () -> driver.release(handle, bytes));
    }

    @Override
    public MappedRange reserve(long bytes) {
        return reserve(bytes, true);
    }

    /** Reserves; {@code aliased} tells whether the range's pages may be mapped elsewhere too. */
    MappedRange reserve(long bytes, boolean aliased) {
        try (var _ = core.gate.enter()) {
            requireGranular(bytes);
            long address = memories.heap.retrying(
                    () -> driver.reserve(bytes),
                    cause -> new ComputeException(
                            OUT_OF_MEMORY,
                            "cannot reserve " + bytes + " bytes of addresses: " + cause.getMessage(),
                            cause));
            return new MappedRange(this, new Mappings(driver, address, bytes), aliased);
        }
    }

    @Override
    public MemoryGroup group(String tag) {
        core.gate.requireOpen();
        return groups.computeIfAbsent(Objects.requireNonNull(tag, "tag"), _ -> new TaggedGroup(this, tag));
    }
}
