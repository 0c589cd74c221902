package dev.merapi.algorithm;

import dev.merapi.internal.artifact.Target;
import dev.merapi.internal.compile.KernelSource;
import dev.merapi.internal.driver.DeviceInfo;
import dev.merapi.internal.driver.DriverContext;
import dev.merapi.internal.driver.DriverDevice;
import dev.merapi.internal.runtime.device.RuntimeDevice;
import dev.merapi.runtime.Context;
import dev.merapi.runtime.Device;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/**
 * The cpu's driver as a device of its own, which shares no compiled kernel with other tests. So a watcher sees all
 * that a test needs, and the vendors' compilers get none of them.
 */
record SpareCpu(String id, DeviceInfo info) implements DriverDevice {
    private static DriverDevice real() {
        return ((RuntimeDevice) Device.named("cpu")).driver();
    }

    static SpareCpu asItIs() {
        return new SpareCpu("cpu", real().info());
    }

    static SpareCpu withOnly(Set<DeviceInfo.Trait> traits, Target.Feature... missing) {
        return of(traits, real().info().maxGrid(), missing);
    }

    /** One whose grids have at most so many blocks along each axis. */
    static SpareCpu withGridsOf(int blocks, Set<DeviceInfo.Trait> traits, Target.Feature... missing) {
        return of(traits, List.of(blocks, blocks, blocks), missing);
    }

    private static SpareCpu of(Set<DeviceInfo.Trait> traits, List<Integer> maxGrid, Target.Feature... missing) {
        DeviceInfo all = real().info();
        return new SpareCpu(
                "spare",
                new DeviceInfo(
                        all.name(),
                        all.target().without(missing),
                        all.compiler(),
                        all.units(),
                        all.warpSize(),
                        all.maxBlock(),
                        maxGrid,
                        all.totalBytes(),
                        traits,
                        all.memory()));
    }

    @Override
    public DriverContext open() {
        return real().open();
    }

    void run(Consumer<KernelSource> watcher, Consumer<Context> test) {
        try (Context context = Context.open(new RuntimeDevice(id, this, watcher))) {
            test.accept(context);
        }
    }
}
