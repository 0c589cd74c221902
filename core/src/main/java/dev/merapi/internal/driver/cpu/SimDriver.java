package dev.merapi.internal.driver.cpu;

import dev.merapi.internal.artifact.Targets;
import dev.merapi.internal.driver.DeviceInfo.Trait;
import dev.merapi.internal.driver.Driver;
import dev.merapi.internal.driver.DriverDevice;
import java.util.List;
import java.util.Set;

/** The back end that imitates a GPU by calling a kernel's lambda. Its devices are like NVIDIA's and AMD's: warps of 32 in blocks that start in order, and warps of 64 in blocks that need not. */
public final class SimDriver implements Driver {
    public SimDriver() {}

    @Override
    public String name() {
        return "sim";
    }

    @Override
    public List<DriverDevice> devices() {
        return List.of(
                device(32, Set.of(Trait.SIMULATED, Trait.FORWARD_PROGRESS)), device(64, Set.of(Trait.SIMULATED)));
    }

    private static DriverDevice device(int warpSize, Set<Trait> traits) {
        return HostDevice.of(
                "Simulator (warps of " + warpSize + ")", SimulatedKernel.UNITS, Targets.simulator(warpSize), traits);
    }
}
