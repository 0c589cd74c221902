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
import dev.merapi.internal.driver.cudalike.Launcher;
import dev.merapi.internal.runtime.RuntimeContext;
import dev.merapi.internal.runtime.device.RuntimeDevice;
import dev.merapi.runtime.Context;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;

/**
 * Looks like a GPU to the runtime, but ignores all commands. It is its own context, queue, kernel and event. No profile
 * shows it.
 */
record IdleDevice(Arena memory, Launcher launcher)
        implements DriverDevice, DriverContext, DriverQueue, DriverKernel, DriverEvent {
    private static final long BYTES = 1L << 30;

    /** A context for the calling thread, which must close before the arena. */
    static Context open(Arena memory) {
        return RuntimeContext.open(new RuntimeDevice("idle", new IdleDevice(memory, Launcher.idle())));
    }

    @Override
    public DeviceInfo info() {
        return new DeviceInfo(
                "idle",
                Targets.idle(),
                "idle",
                1,
                32,
                List.of(1024, 1024, 64),
                List.of(Integer.MAX_VALUE, 65_535, 65_535),
                BYTES,
                Collections.unmodifiableSet(EnumSet.of(Trait.GPU, Trait.FORWARD_PROGRESS)),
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
        MemorySegment block = memory.allocate(Math.max(1, bytes), 256);
        // So an algorithm that asks a kernel for a count gets 1, and goes on.
        block.set(ValueLayout.JAVA_BYTE, 0, (byte) 1);
        return block.address();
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
        return this;
    }

    @Override
    public List<Parameter> parameters() {
        return List.of();
    }

    @Override
    public int maxBlockSize() {
        return Integer.MAX_VALUE;
    }

    @Override
    public int registers() {
        return 0;
    }

    @Override
    public int staticSharedBytes() {
        return 0;
    }

    @Override
    public int activeBlocksPerUnit(int blockSize, int dynamicSharedBytes) {
        return 1;
    }

    @Override
    public void launch(DriverKernel kernel, Launch launch) {
        launcher.launch(0, Long.BYTES, 0, launch);
    }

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
    public void finish() {
        launcher.finish();
    }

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
