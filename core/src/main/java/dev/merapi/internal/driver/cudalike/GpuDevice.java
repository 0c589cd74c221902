package dev.merapi.internal.driver.cudalike;

import dev.merapi.internal.artifact.Target;
import dev.merapi.internal.driver.DeviceInfo;
import dev.merapi.internal.driver.DeviceInfo.Access;
import dev.merapi.internal.driver.DeviceInfo.Trait;
import dev.merapi.internal.driver.DriverContext;
import dev.merapi.internal.driver.DriverDevice;
import dev.merapi.internal.driver.Placement;
import dev.merapi.internal.driver.ffi.Scratch;
import java.util.Collections;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** A CUDA or HIP device. */
public final class GpuDevice implements DriverDevice {
    private final Api api;
    private final int device;
    private final Vendor vendor;
    private final DeviceInfo info;
    private final MappingTable mappings = new MappingTable();

    public GpuDevice(Api api, int device, Vendor vendor) {
        this.api = api;
        this.device = device;
        this.vendor = vendor;
        Set<Trait> traits = EnumSet.of(Trait.GPU, Trait.NATIVE_BINARIES, Trait.NATIVE_SOURCE);
        if (vendor.hasForwardProgress()) traits.add(Trait.FORWARD_PROGRESS);
        if (vendor.hasNarrowGrid()) traits.add(Trait.NARROW_GRID);
        if (has(DriverConstant.IS_INTEGRATED)) traits.add(Trait.INTEGRATED);
        if (has(DriverConstant.HAS_VIRTUAL_MEMORY)) traits.add(Trait.VIRTUAL_MEMORY);
        int warpSize = get(DriverConstant.WARP_SIZE);
        Target target = vendor.target()
                .withLimits(warpSize, get(DriverConstant.MAX_BLOCK_SIZE), get(DriverConstant.MAX_SHARED_BYTES));
        info = new DeviceInfo(
                api.deviceName(device),
                has(DriverConstant.HAS_HOST_ATOMICS) ? target.with(Target.Feature.HOST_ATOMICS) : target,
                vendor.compiler(),
                get(DriverConstant.UNITS),
                warpSize,
                List.of(
                        get(DriverConstant.MAX_BLOCK_X),
                        get(DriverConstant.MAX_BLOCK_Y),
                        get(DriverConstant.MAX_BLOCK_Z)),
                List.of(get(DriverConstant.MAX_GRID_X), get(DriverConstant.MAX_GRID_Y), get(DriverConstant.MAX_GRID_Z)),
                api.get(DriverCall.DEVICE_BYTES, device),
                Collections.unmodifiableSet(traits),
                memory());
    }

    private Map<Placement, Access> memory() {
        boolean hostAtomics = has(DriverConstant.HAS_HOST_ATOMICS);
        boolean concurrent = has(DriverConstant.HAS_CONCURRENT_MANAGED_ACCESS);
        // NVIDIA's cards do their atomics on the host's memory themselves. AMD's need those of PCIe.
        boolean atomics = hostAtomics || !vendor.target().has(Target.Hazard.DROPPED_ATOMICS);
        Map<Placement, Access> memory = new EnumMap<>(Placement.class);
        memory.put(Placement.DEVICE, new Access(false, true, false, false));
        memory.put(Placement.HOST, new Access(true, atomics, true, hostAtomics));
        if (has(DriverConstant.HAS_MANAGED_MEMORY))
            memory.put(Placement.MANAGED, new Access(true, atomics, concurrent, concurrent && hostAtomics));
        return Collections.unmodifiableMap(memory);
    }

    /** A limit. HIP gives an unsigned one above {@code Integer.MAX_VALUE} as a negative number. */
    private int get(DriverConstant attribute) {
        int value = api.attribute(attribute, device);
        return value < 0 ? Integer.MAX_VALUE : value;
    }

    /** A driver that does not know an attribute lacks the feature. */
    private boolean has(DriverConstant attribute) {
        try (Scratch scratch = new Scratch()) {
            long value = scratch.word();
            return api.status(DriverCall.DEVICE_ATTRIBUTE, value, api.value(attribute), device) == 0
                    && Scratch.wordAt(value) != 0;
        }
    }

    @Override
    public DeviceInfo info() {
        return info;
    }

    @Override
    public DriverContext open() {
        return new GpuContext(api.in(vendor.context()), device, vendor, info, mappings);
    }
}
