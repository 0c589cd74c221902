package dev.merapi.internal.driver.cpu;

import dev.merapi.internal.driver.DeviceInfo;
import dev.merapi.internal.driver.DeviceInfo.Access;
import dev.merapi.internal.driver.DeviceInfo.Trait;
import dev.merapi.internal.driver.DriverContext;
import dev.merapi.internal.driver.DriverDevice;
import dev.merapi.internal.driver.Placement;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** A device whose memory is the host's. Its limits are a GPU's, so that a kernel developed here fits one. */
record HostDevice(DeviceInfo info) implements DriverDevice {
    static final int MAX_BLOCK_SIZE = 1024;
    static final int SHARED_BYTES = 96 * 1024;

    static HostDevice of(String name, int units, int warpSize, Set<Trait> ownTraits) {
        Set<Trait> traits = EnumSet.of(Trait.WARPS, Trait.DOUBLES, Trait.LONG_ATOMICS);
        traits.addAll(ownTraits);
        if (Libc.LINUX) traits.add(Trait.VIRTUAL_MEMORY);
        Access open = new Access(true, true, true, true);
        // The host could reach device memory too, but code that did so would fail on a GPU.
        Access hidden = new Access(false, true, false, false);
        return new HostDevice(new DeviceInfo(
                name,
                "jvm-" + Runtime.version().feature(),
                units,
                warpSize,
                MAX_BLOCK_SIZE,
                List.of(MAX_BLOCK_SIZE, MAX_BLOCK_SIZE, 64),
                List.of(Integer.MAX_VALUE, 65_535, 65_535),
                SHARED_BYTES,
                MemoryBudget.TOTAL,
                Set.copyOf(traits),
                Map.of(Placement.DEVICE, hidden, Placement.HOST, open, Placement.MANAGED, open)));
    }

    @Override
    public DriverContext open() {
        return new HostContext(info.has(Trait.SIMULATED), new HostHeap());
    }
}
