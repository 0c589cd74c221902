package dev.merapi.internal.driver.cpu;

import dev.merapi.internal.artifact.Target;
import dev.merapi.internal.artifact.Targets;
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

/** A device whose memory is the host's.  */
record HostDevice(DeviceInfo info) implements DriverDevice {
    static final int MAX_BLOCK_SIZE = Targets.cpu().maxBlockSize();
    static final int SHARED_BYTES = Targets.cpu().sharedBytes();

    static HostDevice of(String name, int units, Target target, Set<Trait> ownTraits) {
        Set<Trait> traits = EnumSet.noneOf(Trait.class);
        traits.addAll(ownTraits);
        if (Libc.LINUX) traits.add(Trait.VIRTUAL_MEMORY);
        Access open = new Access(true, true, true, true);
        // The host could reach device memory too, but code that did so would fail on a GPU.
        Access hidden = new Access(false, true, false, false);
        return new HostDevice(new DeviceInfo(
                name,
                target,
                "jvm-" + Runtime.version().feature(),
                units,
                target.warpSize(),
                List.of(MAX_BLOCK_SIZE, MAX_BLOCK_SIZE, 64),
                List.of(Integer.MAX_VALUE, 65_535, 65_535),
                MemoryBudget.TOTAL,
                Set.copyOf(traits),
                Map.of(Placement.DEVICE, hidden, Placement.HOST, open, Placement.MANAGED, open)));
    }

    @Override
    public DriverContext open() {
        return new HostContext(info, new HostHeap());
    }
}
