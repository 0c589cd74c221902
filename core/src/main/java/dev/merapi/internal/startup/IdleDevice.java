package dev.merapi.internal.startup;

import dev.merapi.internal.artifact.Artifact;
import dev.merapi.internal.artifact.Targets;
import dev.merapi.internal.driver.DeviceInfo;
import dev.merapi.internal.driver.DeviceInfo.Access;
import dev.merapi.internal.driver.DeviceInfo.Trait;
import dev.merapi.internal.driver.DriverContext;
import dev.merapi.internal.driver.DriverDevice;
import dev.merapi.internal.driver.DriverEvent;
import dev.merapi.internal.driver.DriverKernel;
import dev.merapi.internal.driver.DriverQueue;
import dev.merapi.internal.driver.Launch;
import dev.merapi.internal.driver.Placement;
import java.lang.foreign.Arena;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Looks like a GPU to the runtime, but ignores all commands. It is its own context, queue and event. */
record IdleDevice(Arena memory) implements DriverDevice, DriverContext, DriverQueue, DriverEvent {
    private static final long BYTES = 1L << 30;

    @Override
    public DeviceInfo info() {
        return new DeviceInfo(
                "idle",
                Targets.nvidia(90),
                "idle",
                1,
                32,
                List.of(1024, 1024, 64),
                List.of(Integer.MAX_VALUE, 65_535, 65_535),
                BYTES,
                Set.of(Trait.GPU, Trait.FORWARD_PROGRESS),
                Map.of(
                        Placement.DEVICE,
                        new Access(false, true, false, false),
                        Placement.HOST,
                        new Access(true, true, true, false)));
    }

    @Override
    public DriverContext open() {
        return this;
    }

    @Override
    public long allocate(Placement placement, long bytes) {
        return memory.allocate(bytes, 256).address();
    }

    @Override
    public void free(Placement placement, long address) {}

    @Override
    public long freeBytes() {
        return BYTES;
    }

    @Override
    public DriverQueue newQueue() {
        return this;
    }

    @Override
    public DriverKernel load(Artifact artifact) {
        throw new UnsupportedOperationException("a rehearsal has no kernels");
    }

    @Override
    public void launch(DriverKernel kernel, Launch launch) {}

    @Override
    public void copy(long target, long source, long bytes) {}

    @Override
    public void fill(long target, int pattern, int width, long count) {}

    @Override
    public DriverEvent mark(boolean timed) {
        return this;
    }

    @Override
    public void waitFor(DriverEvent event) {}

    @Override
    public boolean isIdle() {
        return true;
    }

    @Override
    public void finish() {}

    @Override
    public long nativeHandle() {
        return 0;
    }

    @Override
    public boolean isDone() {
        return true;
    }

    @Override
    public void await() {}

    @Override
    public long nanosSince(DriverEvent start) {
        return 0;
    }

    @Override
    public void close() {}
}
