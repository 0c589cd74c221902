package dev.merapi.kernel;

import dev.merapi.internal.kernel.Invocation;

/**
 * One thread of a running kernel. Threads form warps, warps form blocks, and blocks form the grid.
 *
 * <p>Every thread of a block must reach a barrier, and every thread of a warp must reach a warp operation. Both need a
 * grid of whole blocks. A block's last warp may be partly filled, and {@link #shuffle} and {@link #shuffleXor} give an
 * unspecified value for a lane that it lacks.
 */
public sealed interface KernelThread permits Invocation {
    /** {@return this thread's index in the grid, along x} */
    long globalIndex();

    /** {@return this thread's index in the grid, along y} */
    long globalIndexY();

    /** {@return this thread's index in the grid, along z} */
    long globalIndexZ();

    /** {@return the number of threads in the grid, along x} */
    long globalSize();

    /** {@return the number of threads in the grid, along y} */
    long globalSizeY();

    /** {@return the number of threads in the grid, along z} */
    long globalSizeZ();

    /** {@return this thread's index in its block, along x} */
    int threadIndex();

    /** {@return this thread's index in its block, along y} */
    int threadIndexY();

    /** {@return this thread's index in its block, along z} */
    int threadIndexZ();

    /** {@return the number of threads in a block, along x} */
    int blockSize();

    /** {@return the number of threads in a block, along y} */
    int blockSizeY();

    /** {@return the number of threads in a block, along z} */
    int blockSizeZ();

    /** {@return this block's index in the grid, along x} */
    long blockIndex();

    /** {@return this block's index in the grid, along y} */
    long blockIndexY();

    /** {@return this block's index in the grid, along z} */
    long blockIndexZ();

    /** {@return the number of blocks in the grid, along x} */
    long blockCount();

    /** {@return the number of blocks in the grid, along y} */
    long blockCountY();

    /** {@return the number of blocks in the grid, along z} */
    long blockCountZ();

    /** {@return the number of threads in a warp, which depends on the device} */
    int warpSize();

    /** {@return this thread's index in its warp} */
    int lane();

    /**
     * {@return memory that the threads of this block share} Each place in the code that calls this gets its own. Its
     * content is unspecified until it is written. Every trip of a loop gets the same memory, so a kernel that still uses
     * an earlier trip's pointer after this call is refused.
     *
     * @param type the element type
     * @param count a value that is known when the kernel compiles: a literal, or a captured {@link Constant}
     */
    <T> DevicePtr<T> shared(Class<T> type, int count);

    /** {@return the shared memory whose size the grid gives} Every call sees the same bytes. */
    <T> DevicePtr<T> dynamicShared(Class<T> type);

    /** Waits for all threads of the block, and makes their earlier writes visible to each other. */
    void barrier();

    /** Waits for all threads of the warp, and makes their earlier writes visible to each other. */
    void warpBarrier();

    /** {@return the {@code value} of the given lane, taken modulo the warp's size} */
    <T> T shuffle(T value, int lane);

    /** {@return the {@code value} of the lane that is {@code delta} lower, or this lane's own if there is none} */
    <T> T shuffleUp(T value, int delta);

    /** {@return the {@code value} of the lane that is {@code delta} higher, or this lane's own if there is none} */
    <T> T shuffleDown(T value, int delta);

    /** {@return the {@code value} of the lane whose index is this one's exclusive-or {@code mask}} */
    <T> T shuffleXor(T value, int mask);

    /** {@return a bit for each lane of the warp whose {@code vote} is true} */
    long ballot(boolean vote);

    /** {@return whether any lane of the warp votes true} */
    boolean any(boolean vote);

    /** {@return whether all lanes of the warp vote true} */
    boolean all(boolean vote);

    /** {@return a bit for each lane of the warp that passes the same {@code value} as this one} */
    long match(long value);

    /** Prints to {@code System.out} at the next wait, as {@link String#format} would. The format is a literal. */
    void printf(String format, Object... arguments);
}
