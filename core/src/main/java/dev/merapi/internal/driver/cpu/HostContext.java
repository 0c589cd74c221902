package dev.merapi.internal.driver.cpu;

import dev.merapi.internal.artifact.Artifact;
import dev.merapi.internal.artifact.JvmCode;
import dev.merapi.internal.artifact.Usage;
import dev.merapi.internal.driver.DeviceInfo;
import dev.merapi.internal.driver.DriverContext;
import dev.merapi.internal.driver.DriverKernel;
import dev.merapi.internal.driver.DriverQueue;
import dev.merapi.internal.driver.DriverVirtualMemory;
import dev.merapi.internal.driver.Placement;

/** An open {@code cpu} or {@code sim} device. */
final class HostContext implements DriverContext {
    private final DeviceInfo device;
    private final HostHeap heap;

    HostContext(DeviceInfo device, HostHeap heap) {
        this.device = device;
        this.heap = heap;
    }

    @Override
    public long allocate(Placement placement, long bytes) {
        return heap.allocate(bytes);
    }

    @Override
    public void free(Placement placement, long address) {
        heap.free(address);
    }

    @Override
    public long freeBytes() {
        return MemoryBudget.free();
    }

    @Override
    public DriverQueue newQueue() {
        return new HostQueue();
    }

    @Override
    public DriverKernel load(Artifact artifact) {
        // A kernel must not keep the artifact, whose messages would keep the user's class loader.
        JvmCode code = (JvmCode) artifact.code();
        Usage usage = artifact.usage();
        return device.has(DeviceInfo.Trait.SIMULATED)
                ? new SimulatedKernel(code, usage, heap, device.has(DeviceInfo.Trait.FORWARD_PROGRESS))
                : new CompiledKernel(code, usage, artifact.reports().polls());
    }

    @Override
    public DriverVirtualMemory virtualMemory() {
        return Libc.LINUX ? new HostMappings() : DriverContext.super.virtualMemory();
    }

    @Override
    public void close() {}
}
