package dev.merapi.internal.driver;

import dev.merapi.internal.artifact.Target;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * What a device is and can do.
 *
 * @param compiler names the architecture and the driver's version: all of the device that its binaries depend on
 * @param warpSize how many threads it schedules together, also where kernels cannot use that
 * @param units the number of multiprocessors, or of cores
 * @param maxBlock the largest block along x, y and z
 * @param maxGrid the most blocks along x, y and z
 * @param memory the placements that the device has
 */
public record DeviceInfo(
        String name,
        Target target,
        String compiler,
        int units,
        int warpSize,
        List<Integer> maxBlock,
        List<Integer> maxGrid,
        long totalBytes,
        Set<Trait> traits,
        Map<Placement, Access> memory) {
    /** Something that only some devices have. */
    public enum Trait {
        /** A real GPU, which the default choice prefers to the CPU. */
        GPU,
        /** A GPU whose memory is the host's. Its figure of free memory leaves out what the system can reclaim. */
        INTEGRATED,
        /** It runs a launch's lambda itself. */
        SIMULATED,

        /** Blocks start in the order of their indices and keep running, so one may wait for an earlier one. */
        FORWARD_PROGRESS,
        /** A grid has fewer than 2^32 threads along each axis, as AMD's runtime counts them in 32 bits. */
        NARROW_GRID,

        VIRTUAL_MEMORY,
        /** It loads its vendor's binaries. */
        NATIVE_BINARIES,
        /** It builds its vendor's dialect of C. */
        NATIVE_SOURCE
    }

    /**
     * What one placement allows.
     *
     * @param host whether the host can use its addresses directly
     * @param atomics whether kernels' atomics work on it
     * @param concurrent whether the host may touch it while a kernel runs
     * @param concurrentAtomics whether the host's and a kernel's atomics are atomic with each other
     */
    public record Access(boolean host, boolean atomics, boolean concurrent, boolean concurrentAtomics) {}

    public int maxBlockSize() {
        return target.maxBlockSize();
    }

    /** The most blocks of a grid along an axis, if each has so many threads along it. */
    public long maxBlocks(int axis, int threads) {
        long blocks = maxGrid.get(axis);
        return has(Trait.NARROW_GRID) ? Math.min(blocks, 0xffff_ffffL / threads) : blocks;
    }

    /** The most static and dynamic shared memory that one block can have. */
    public int sharedBytesPerBlock() {
        return target.sharedBytes();
    }

    public boolean has(Trait trait) {
        return traits.contains(trait);
    }
}
