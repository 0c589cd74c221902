package dev.merapi.algorithm;

import dev.merapi.internal.driver.DeviceInfo;
import dev.merapi.internal.driver.DriverContext;
import dev.merapi.internal.driver.DriverDevice;
import dev.merapi.internal.emit.VendorCompilers;
import dev.merapi.internal.ir.KernelCode;
import dev.merapi.internal.runtime.device.RuntimeDevice;
import dev.merapi.runtime.Context;
import dev.merapi.runtime.Device;
import java.util.Set;
import java.util.function.Consumer;

/**
 * The cpu's driver as a device of its own, which shares no compiled kernel with other tests. So an observer sees all
 * that a test needs, and the vendors' compilers miss none that another test needs.
 */
record SpareCpu(String id, DeviceInfo info) implements DriverDevice {
    private static DriverDevice real() {
        return ((RuntimeDevice) Device.named("cpu")).driver();
    }

    static SpareCpu asItIs() {
        return new SpareCpu("cpu", real().info());
    }

    static SpareCpu withOnly(Set<DeviceInfo.Trait> traits) {
        DeviceInfo all = real().info();
        return new SpareCpu(
                "spare",
                new DeviceInfo(
                        all.name(),
                        all.target(),
                        all.units(),
                        all.warpSize(),
                        all.maxBlockSize(),
                        all.maxBlock(),
                        all.maxGrid(),
                        all.sharedBytesPerBlock(),
                        all.totalBytes(),
                        traits,
                        all.memory()));
    }

    @Override
    public DriverContext open() {
        return real().open();
    }

    /** Runs a test, whose kernels go to the observer in place of the vendors' compilers. */
    void run(Consumer<KernelCode> observer, Consumer<Context> test) {
        VendorCompilers.divert(observer, () -> {
            try (Context context = Context.open(new RuntimeDevice(id, this))) {
                test.accept(context);
            }
        });
    }
}
