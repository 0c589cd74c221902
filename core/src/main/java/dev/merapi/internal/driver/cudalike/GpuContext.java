package dev.merapi.internal.driver.cudalike;

import dev.merapi.error.ComputeException;
import dev.merapi.internal.artifact.Artifact;
import dev.merapi.internal.artifact.SourceCode;
import dev.merapi.internal.cache.VendorBinaries;
import dev.merapi.internal.driver.DeviceInfo;
import dev.merapi.internal.driver.DriverContext;
import dev.merapi.internal.driver.DriverGraph;
import dev.merapi.internal.driver.DriverKernel;
import dev.merapi.internal.driver.DriverProgram;
import dev.merapi.internal.driver.DriverQueue;
import dev.merapi.internal.driver.DriverVirtualMemory;
import dev.merapi.internal.driver.Placement;
import dev.merapi.internal.driver.ffi.Scratch;
import java.util.List;
import java.util.function.Consumer;

/** A use of a device's primary context, which all users in the process share: so other libraries take our pointers. */
record GpuContext(Api api, int device, Vendor vendor, DeviceInfo info, MappingTable mappings) implements DriverContext {
    @Override
    public long allocate(Placement placement, long bytes) {
        return switch (placement) {
            case DEVICE -> api.get(DriverCall.ALLOCATE, bytes);
            case HOST -> api.get(DriverCall.ALLOCATE_HOST, bytes, api.value(DriverConstant.HOST_MEMORY_FLAGS));
            case MANAGED -> api.get(DriverCall.ALLOCATE_MANAGED, bytes, api.value(DriverConstant.ATTACH_GLOBAL));
        };
    }

    @Override
    public void free(Placement placement, long address) {
        api.release(placement == Placement.HOST ? DriverCall.FREE_HOST : DriverCall.FREE, address);
    }

    @Override
    public long freeBytes() {
        try (Scratch scratch = new Scratch()) {
            return api.get(DriverCall.MEMORY_INFO, scratch.word());
        }
    }

    @Override
    public GpuQueue newQueue() {
        return new GpuQueue(this);
    }

    @Override
    public DriverKernel load(Artifact artifact) {
        SourceCode code = (SourceCode) artifact.code();
        byte[] binary =
                VendorBinaries.of(info.compiler(), code.options(), code.text(), () -> vendor.compile(api, code));
        try (Scratch scratch = new Scratch()) {
            long module = api.get(DriverCall.LOAD_MODULE, scratch.bytes(binary));
            try {
                long function = api.get(DriverCall.FUNCTION, module, scratch.text(code.entry()));
                int bytes = code.maps().isEmpty() ? artifact.words() * Long.BYTES : endOfMaps(function, scratch);
                return new GpuKernel(this, function, List.of(), bytes, code.maps(), code.reservedSharedBytes(), module);
            } catch (ComputeException failure) {
                api.release(DriverCall.UNLOAD_MODULE, module);
                throw failure;
            }
        }
    }

    /** Only the driver knows how much padding their alignment takes. */
    private int endOfMaps(long function, Scratch scratch) {
        long offset = scratch.word();
        long bytes = scratch.word();
        api.call(DriverCall.FUNCTION_PARAMETER, function, 1, offset, bytes);
        return (int) (Scratch.wordAt(offset) + Scratch.wordAt(bytes));
    }

    @Override
    public DriverProgram load(byte[] binary) {
        return new GpuProgram(this, binary);
    }

    @Override
    public DriverProgram build(String source, List<String> options) {
        return new SourceProgram(this, source, List.copyOf(options));
    }

    @Override
    public DriverGraph record(Consumer<DriverQueue> commands) {
        return GpuGraph.capture(this, commands);
    }

    @Override
    public DriverVirtualMemory virtualMemory() {
        return info.has(DeviceInfo.Trait.VIRTUAL_MEMORY)
                ? new GpuVirtualMemory(api, device, mappings)
                : DriverContext.super.virtualMemory();
    }

    /** Whether managed memory moves page by page. If not, the driver refuses hints. */
    boolean takesHints() {
        DeviceInfo.Access managed = info.memory().get(Placement.MANAGED);
        return managed != null && managed.concurrent();
    }

    @Override
    public void advise(long address, long bytes, Hint hint) {
        if (!takesHints()) return;
        List<DriverConstant> advice = switch (hint) {
            case READ_MOSTLY -> List.of(DriverConstant.SET_READ_MOSTLY);
            case PREFER_DEVICE, PREFER_HOST -> List.of(DriverConstant.SET_PREFERRED_LOCATION);
            case NONE -> List.of(DriverConstant.UNSET_READ_MOSTLY, DriverConstant.UNSET_PREFERRED_LOCATION);
        };
        int place = hint == Hint.PREFER_HOST ? api.value(DriverConstant.HOST_DEVICE) : device;
        for (DriverConstant each : advice) api.call(DriverCall.ADVISE, address, bytes, api.value(each), place);
    }

    /** The primary context stays, as it does under the vendors' own runtimes: making it again takes 0.3 seconds. */
    @Override
    public void close() {}
}
