package dev.merapi.internal.runtime.program;

import static dev.merapi.error.ErrorCode.INVALID_GRID;

import dev.merapi.error.ComputeException;
import dev.merapi.runtime.Grid;
import java.util.Objects;

/**
 * A grid, as threads along each axis and the block that the user chose, whose sizes are 0 if the runtime is to choose.
 *
 * @param dimensions how many axes the user named, which OpenCL kernels can ask
 */
public record GridShape(int dimensions, long x, long y, long z, int blockX, int blockY, int blockZ, int sharedBytes)
        implements Grid {
    public static GridShape threads(int dimensions, long x, long y, long z) {
        if ((x | y | z) < 0)
            throw new ComputeException(INVALID_GRID, "a grid of " + size(dimensions, x, y, z) + " threads is negative");
        return new GridShape(dimensions, x, y, z, 0, 0, 0, 0);
    }

    public static GridShape blocks(int dimensions, long x, long y, long z, int blockX, int blockY, int blockZ) {
        if (blockX <= 0 || blockY <= 0 || blockZ <= 0) {
            throw new ComputeException(
                    INVALID_GRID, "a block of " + size(dimensions, blockX, blockY, blockZ) + " has no threads");
        }
        // This bound also keeps the products below from overflowing.
        if ((x | y | z) < 0 || (x | y | z) > Integer.MAX_VALUE) {
            throw new ComputeException(INVALID_GRID, "a grid cannot have " + size(dimensions, x, y, z) + " blocks");
        }
        return new GridShape(dimensions, x * blockX, y * blockY, z * blockZ, blockX, blockY, blockZ, 0);
    }

    public static GridShape of(Grid grid) {
        return (GridShape) Objects.requireNonNull(grid, "grid");
    }

    static String size(int dimensions, long x, long y, long z) {
        return x + (dimensions > 1 ? " x " + y : "") + (dimensions > 2 ? " x " + z : "");
    }

    @Override
    public GridShape withSharedBytes(int bytes) {
        if (bytes < 0)
            throw new ComputeException(INVALID_GRID, "a block cannot have " + bytes + " bytes of shared memory");
        return new GridShape(dimensions, x, y, z, blockX, blockY, blockZ, bytes);
    }

    GridShape withBlock(int sizeX, int sizeY, int sizeZ) {
        return new GridShape(dimensions, x, y, z, sizeX, sizeY, sizeZ, sharedBytes);
    }

    boolean hasBlocks() {
        return blockX != 0;
    }

    boolean isEmpty() {
        return x == 0 || y == 0 || z == 0;
    }

    @Override
    public String toString() {
        return hasBlocks()
                ? size(dimensions, Math.ceilDiv(x, blockX), Math.ceilDiv(y, blockY), Math.ceilDiv(z, blockZ))
                        + " blocks of " + size(dimensions, blockX, blockY, blockZ)
                : size(dimensions, x, y, z) + " threads";
    }
}
