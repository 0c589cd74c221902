package dev.merapi.internal.driver.cpu;

import dev.merapi.internal.artifact.Target;
import dev.merapi.internal.artifact.Targets;
import dev.merapi.internal.compile.LaneSettings;
import dev.merapi.internal.driver.Driver;
import dev.merapi.internal.driver.DriverDevice;
import java.util.List;
import java.util.Set;

/** The back end that compiles kernels to JVM bytecode and runs their blocks on all cores. */
public final class CpuDriver implements Driver {
    public CpuDriver() {}

    @Override
    public String name() {
        return "cpu";
    }

    @Override
    public List<DriverDevice> devices() {
        String name = "CPU (" + Cores.COUNT + (Cores.COUNT == 1 ? " thread)" : " threads)");
        Target target = LaneSettings.current().on() ? Targets.cpu().with(Target.Feature.LANES) : Targets.cpu();
        return List.of(HostDevice.of(name, Cores.COUNT, target, Set.of()));
    }
}
