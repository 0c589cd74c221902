package dev.merapi.internal.driver.cpu;

import dev.merapi.internal.artifact.Targets;
import dev.merapi.internal.driver.DeviceInfo.Trait;
import dev.merapi.internal.driver.Driver;
import dev.merapi.internal.driver.DriverDevice;
import java.util.List;
import java.util.Set;

/** The back end that imitates a GPU by calling a kernel's lambda. Its devices have warps of 32 and of 64. */
public final class SimDriver implements Driver {
    public SimDriver() {}

    @Override
    public String name() {
        return "sim";
    }

    @Override
    public List<DriverDevice> devices() {
        return List.of(device(32), device(64));
    }

    private static DriverDevice device(int warpSize) {
        return HostDevice.of(
                "Simulator (warps of " + warpSize + ")",
                SimulatedKernel.UNITS,
                Targets.simulator(warpSize),
                Set.of(Trait.SIMULATED, Trait.FORWARD_PROGRESS));
    }
}
