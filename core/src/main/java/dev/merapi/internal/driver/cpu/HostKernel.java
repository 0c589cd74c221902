package dev.merapi.internal.driver.cpu;

import dev.merapi.internal.artifact.Usage;
import dev.merapi.internal.driver.DriverKernel;
import dev.merapi.internal.driver.Launch;
import java.util.List;

/** A kernel of a host device. */
abstract sealed class HostKernel implements DriverKernel permits CompiledKernel, SimulatedKernel {
    private final int staticSharedBytes;

    HostKernel(Usage usage) {
        staticSharedBytes = usage.sharedBytes();
    }

    /** Returns when the launch has ended. */
    abstract void run(Launch launch);

    /** How many blocks of a size that fits run at once on one unit. */
    abstract int residentBlocks(int blockSize);

    @Override
    public final List<Parameter> parameters() {
        return List.of();
    }

    @Override
    public final int maxBlockSize() {
        return HostDevice.MAX_BLOCK_SIZE;
    }

    @Override
    public final int registers() {
        return 0;
    }

    @Override
    public final int staticSharedBytes() {
        return staticSharedBytes;
    }

    @Override
    public final int activeBlocksPerUnit(int blockSize, int dynamicSharedBytes) {
        boolean fits =
                blockSize <= maxBlockSize() && (long) staticSharedBytes + dynamicSharedBytes <= HostDevice.SHARED_BYTES;
        return fits ? residentBlocks(blockSize) : 0;
    }

    static long blocksOf(Launch launch) {
        return (long) launch.blocksX() * launch.blocksY() * launch.blocksZ();
    }

    static int threadsOf(Launch launch) {
        return launch.threadsX() * launch.threadsY() * launch.threadsZ();
    }
}
