package dev.merapi.runtime;

import dev.merapi.internal.runtime.program.GridShape;

/**
 * The threads of a launch. A grid with no threads is fine, and runs nothing. A negative size, a block with no threads
 * and a grid that is too large for the device are refused with {@code INVALID_GRID}.
 */
public sealed interface Grid permits GridShape {
    /**
     * {@return exactly {@code threads} independent threads} They may use no barrier and no warp operation. The block
     * size comes from the kernel's occupancy; for a loaded kernel it divides the number of threads.
     */
    static Grid of(long threads) {
        return GridShape.threads(1, threads, 1, 1);
    }

    /** {@return exactly {@code x} by {@code y} independent threads} */
    static Grid of(long x, long y) {
        return GridShape.threads(2, x, y, 1);
    }

    /** {@return exactly {@code x} by {@code y} by {@code z} independent threads} */
    static Grid of(long x, long y, long z) {
        return GridShape.threads(3, x, y, z);
    }

    /** {@return {@code count} blocks of {@code size} threads} */
    static Grid blocks(long count, int size) {
        return GridShape.blocks(1, count, 1, 1, size, 1, 1);
    }

    /** {@return {@code countX} by {@code countY} blocks of {@code sizeX} by {@code sizeY} threads} */
    static Grid blocks(long countX, long countY, int sizeX, int sizeY) {
        return GridShape.blocks(2, countX, countY, 1, sizeX, sizeY, 1);
    }

    /** {@return a 3-D grid of 3-D blocks} */
    static Grid blocks(long countX, long countY, long countZ, int sizeX, int sizeY, int sizeZ) {
        return GridShape.blocks(3, countX, countY, countZ, sizeX, sizeY, sizeZ);
    }

    /** {@return this grid with the given dynamic shared memory for each block} */
    Grid withSharedBytes(int bytes);
}
