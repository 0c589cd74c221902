package dev.merapi.internal.driver.opencl;

import dev.merapi.internal.driver.DeviceInfo;
import dev.merapi.internal.driver.DeviceInfo.Trait;
import dev.merapi.internal.driver.Placement;
import dev.merapi.internal.driver.ffi.Scratch;
import java.util.Collections;
import java.util.EnumMap;
import java.util.Map;
import java.util.Set;

/** Intel's unified shared memory, which has CUDA's three kinds. */
final class Usm implements Addressing {
    private final ClDevice device;
    private final Map<Placement, DeviceInfo.Access> placements = new EnumMap<>(Placement.class);

    /**
     * A discrete card's driver moves shared memory to the host in its handler of SIGSEGV. Where {@link Signals} has taken
     * that away, a touch of such memory would end the JVM, so host memory stands in for it.
     */
    private final boolean managedOnHost;

    Usm(ClDevice device) {
        this.device = device;
        add(Placement.DEVICE, ClConstant.DEVICE_DEVICE_MEM_CAPABILITIES_INTEL);
        add(Placement.HOST, ClConstant.DEVICE_HOST_MEM_CAPABILITIES_INTEL);
        Set<Trait> traits = ClTraits.of(device);
        managedOnHost =
                Signals.hasRemovedFaultHandler() && traits.contains(Trait.GPU) && !traits.contains(Trait.INTEGRATED);
        add(
                Placement.MANAGED,
                managedOnHost
                        ? ClConstant.DEVICE_HOST_MEM_CAPABILITIES_INTEL
                        : ClConstant.DEVICE_SINGLE_DEVICE_SHARED_MEM_CAPABILITIES_INTEL);
    }

    static boolean works(ClDevice device) {
        return ClConstant.UNIFIED_SHARED_MEMORY_ACCESS_INTEL.isSetIn(
                device.number(ClConstant.DEVICE_DEVICE_MEM_CAPABILITIES_INTEL));
    }

    private void add(Placement placement, ClConstant capabilities) {
        long flags = device.number(capabilities);
        if (!ClConstant.UNIFIED_SHARED_MEMORY_ACCESS_INTEL.isSetIn(flags)) return;
        boolean host = placement != Placement.DEVICE;
        placements.put(
                placement,
                new DeviceInfo.Access(
                        host,
                        ClConstant.UNIFIED_SHARED_MEMORY_ATOMIC_ACCESS_INTEL.isSetIn(flags),
                        host && ClConstant.UNIFIED_SHARED_MEMORY_CONCURRENT_ACCESS_INTEL.isSetIn(flags),
                        host && ClConstant.UNIFIED_SHARED_MEMORY_CONCURRENT_ATOMIC_ACCESS_INTEL.isSetIn(flags)));
    }

    @Override
    public Map<Placement, DeviceInfo.Access> placements() {
        return Collections.unmodifiableMap(placements);
    }

    @Override
    public long allocate(long context, Placement placement, long bytes) {
        Cl cl = device.cl();
        return switch (placement == Placement.MANAGED && managedOnHost ? Placement.HOST : placement) {
            case DEVICE -> cl.raw(ClCall.USM_ALLOCATE_DEVICE, context, device.id(), 0, bytes, 0, 0);
            case HOST -> cl.raw(ClCall.USM_ALLOCATE_HOST, context, 0, bytes, 0, 0);
            case MANAGED -> cl.raw(ClCall.USM_ALLOCATE_SHARED, context, device.id(), 0, bytes, 0, 0);
        };
    }

    @Override
    public void free(long context, long address) {
        device.cl().raw(ClCall.USM_FREE, context, address);
    }

    @Override
    public ClCall copy() {
        return ClCall.USM_COPY;
    }

    @Override
    public ClCall fill() {
        return ClCall.USM_FILL;
    }

    @Override
    public ClCall setArgument() {
        return ClCall.USM_ARGUMENT;
    }

    @Override
    public void reachingAll(ClKernel kernel, Runnable launch) {
        if (kernel.learn(1)) {
            try (Scratch scratch = new Scratch()) {
                for (Placement placement : placements.keySet()) {
                    ClConstant access = switch (placement) {
                        case DEVICE -> ClConstant.KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL;
                        case HOST -> ClConstant.KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL;
                        case MANAGED -> ClConstant.KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL;
                    };
                    device.cl()
                            .call(
                                    ClCall.SET_EXECUTION_INFO,
                                    kernel.handle(),
                                    access.value,
                                    Integer.BYTES,
                                    scratch.ints(1));
                }
            }
        }
        launch.run();
    }
}
