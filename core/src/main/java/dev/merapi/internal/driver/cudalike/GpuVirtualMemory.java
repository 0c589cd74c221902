package dev.merapi.internal.driver.cudalike;

import dev.merapi.error.ComputeException;
import dev.merapi.error.ErrorCode;
import dev.merapi.internal.driver.DriverVirtualMemory;
import dev.merapi.internal.driver.ffi.Scratch;
import java.util.Map;

/** Virtual memory management. */
final class GpuVirtualMemory implements DriverVirtualMemory {
    private final Api api;
    private final int device;
    private final long granularity;

    /** HIP takes one mapping a call. */
    private final MappingTable mappings;

    GpuVirtualMemory(Api api, int device, MappingTable mappings) {
        this.mappings = mappings;
        this.api = api;
        this.device = device;
        try (Scratch scratch = new Scratch()) {
            granularity = api.get(
                    DriverCall.GRANULARITY, properties(scratch), api.value(DriverConstant.RECOMMENDED_GRANULARITY));
        }
    }

    private long properties(Scratch scratch) {
        int[] fields = new int[index(DriverConstant.PHYSICAL_BYTES)];
        fields[index(DriverConstant.PHYSICAL_TYPE)] = api.value(DriverConstant.PINNED);
        fields[index(DriverConstant.PHYSICAL_PLACE)] = api.value(DriverConstant.ON_DEVICE);
        fields[index(DriverConstant.PHYSICAL_DEVICE)] = device;
        return scratch.ints(fields);
    }

    private int index(DriverConstant offset) {
        return api.value(offset) / Integer.BYTES;
    }

    @Override
    public long granularity() {
        return granularity;
    }

    @Override
    public long create(long bytes) {
        try (Scratch scratch = new Scratch()) {
            return api.get(DriverCall.CREATE_PHYSICAL, bytes, properties(scratch), 0);
        }
    }

    @Override
    public void release(long handle, long bytes) {
        api.release(DriverCall.RELEASE_PHYSICAL, handle);
    }

    @Override
    public long reserve(long bytes) {
        try (Scratch scratch = new Scratch()) {
            long address = scratch.word();
            int status = api.status(DriverCall.RESERVE, address, bytes, granularity, 0, 0);
            // The size is valid, so whatever the driver calls it, there are not that many addresses.
            if (status != 0) throw api.failure(DriverCall.RESERVE, status, ErrorCode.OUT_OF_MEMORY, "");
            return Scratch.wordAt(address);
        }
    }

    @Override
    public void unreserve(long address, long bytes) {
        api.release(DriverCall.UNRESERVE, address, bytes);
    }

    @Override
    public void map(long address, long handle, long bytes) {
        api.call(DriverCall.MAP, address, bytes, 0, handle, 0);
        mappings.add(address, bytes);
        try {
            protect(address, bytes, true, true);
        } catch (ComputeException failure) {
            unmap(address, bytes);
            throw failure;
        }
    }

    @Override
    public void unmap(long address, long bytes) {
        for (Map.Entry<Long, Long> mapping : mappings.within(address, bytes).entrySet()) {
            mappings.remove(mapping.getKey());
            api.release(DriverCall.UNMAP, mapping.getKey(), mapping.getValue());
        }
    }

    @Override
    public void protect(long address, long bytes, boolean readable, boolean writable) {
        int[] fields = new int[index(DriverConstant.ACCESS_BYTES)];
        fields[index(DriverConstant.ACCESS_PLACE)] = api.value(DriverConstant.ON_DEVICE);
        fields[index(DriverConstant.ACCESS_DEVICE)] = device;
        fields[index(DriverConstant.ACCESS_RIGHTS)] = api.value(
                writable ? DriverConstant.READ_WRITE : readable ? DriverConstant.READ : DriverConstant.NO_ACCESS);
        try (Scratch scratch = new Scratch()) {
            long access = scratch.ints(fields);
            mappings.within(address, bytes)
                    .forEach((start, size) -> api.call(DriverCall.SET_ACCESS, start, size, access, 1));
        }
    }
}
