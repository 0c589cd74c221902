package dev.merapi.internal.kernel;

import dev.merapi.kernel.DevicePtr;
import dev.merapi.kernel.KernelBody;
import dev.merapi.kernel.KernelThread;

/**
 * A kernel body with the facts of its launch. It is the root of the object graph that the compiler reads, so these
 * facts become arguments as captured values do; {@link #run} is the kernel's entry.
 */
public record Invocation(
        KernelBody body,
        BlockShape shape,
        long globalSize,
        long globalSizeY,
        long globalSizeZ,
        int gridKind,
        int dynamicSharedBytes)
        implements KernelThread {
    // The kinds of grid, from the cheapest to test a thread against. Along an axis of size 1 no block has spare
    // threads.
    public static final int LINE = 0;
    public static final int SMALL_PLANE = 1;
    public static final int ANY_GRID = 2;

    /** Below this, an index fits an int even in the last block. */
    private static final int SMALL = 1 << 30;

    public Invocation(
            KernelBody body,
            BlockShape shape,
            long globalSize,
            long globalSizeY,
            long globalSizeZ,
            int dynamicSharedBytes) {
        this(body, shape, globalSize, globalSizeY, globalSizeZ, kindOf(globalSizeY, globalSizeZ), dynamicSharedBytes);
    }

    private static int kindOf(long y, long z) {
        if (z > 1) return ANY_GRID;
        return y <= 1 ? LINE : y < SMALL ? SMALL_PLANE : ANY_GRID;
    }

    /** Runs the body, unless this thread only fills up the last block. */
    public void run() {
        if (shape.threads() == 0) {
            if (globalIndex() >= globalSize) return;
            if (gridKind != LINE) {
                if (gridKind < ANY_GRID) {
                    if ((int) globalIndexY() >= (int) globalSizeY) return;
                } else if (globalIndexY() >= globalSizeY || globalIndexZ() >= globalSizeZ) {
                    return;
                }
            }
        }
        body.run(this);
    }

    @Override
    public long globalIndex() {
        return blockIndex() * blockSize() + threadIndex();
    }

    @Override
    public long globalIndexY() {
        return blockIndexY() * blockSizeY() + threadIndexY();
    }

    @Override
    public long globalIndexZ() {
        return blockIndexZ() * blockSizeZ() + threadIndexZ();
    }

    @Override
    public int threadIndex() {
        return Intrinsics.coordinate(Coordinate.THREAD_INDEX, 0);
    }

    @Override
    public int threadIndexY() {
        return Intrinsics.coordinate(Coordinate.THREAD_INDEX, 1);
    }

    @Override
    public int threadIndexZ() {
        return Intrinsics.coordinate(Coordinate.THREAD_INDEX, 2);
    }

    @Override
    public int blockSize() {
        return shape.threads() != 0 ? shape.threads() : Intrinsics.coordinate(Coordinate.BLOCK_SIZE, 0);
    }

    @Override
    public int blockSizeY() {
        return shape.threads() != 0 ? 1 : Intrinsics.coordinate(Coordinate.BLOCK_SIZE, 1);
    }

    @Override
    public int blockSizeZ() {
        return shape.threads() != 0 ? 1 : Intrinsics.coordinate(Coordinate.BLOCK_SIZE, 2);
    }

    @Override
    public long blockIndex() {
        return Intrinsics.coordinate(Coordinate.BLOCK_INDEX, 0);
    }

    @Override
    public long blockIndexY() {
        return Intrinsics.coordinate(Coordinate.BLOCK_INDEX, 1);
    }

    @Override
    public long blockIndexZ() {
        return Intrinsics.coordinate(Coordinate.BLOCK_INDEX, 2);
    }

    @Override
    public long blockCount() {
        return Intrinsics.coordinate(Coordinate.BLOCK_COUNT, 0);
    }

    @Override
    public long blockCountY() {
        return Intrinsics.coordinate(Coordinate.BLOCK_COUNT, 1);
    }

    @Override
    public long blockCountZ() {
        return Intrinsics.coordinate(Coordinate.BLOCK_COUNT, 2);
    }

    @Override
    public int warpSize() {
        return Intrinsics.warpSize();
    }

    /** A thread's place in its block: x first, then y, then z. */
    public static int rankInBlock(KernelThread thread) {
        return (thread.threadIndexZ() * thread.blockSizeY() + thread.threadIndexY()) * thread.blockSize()
                + thread.threadIndex();
    }

    public static int threadsInBlock(KernelThread thread) {
        return thread.blockSize() * thread.blockSizeY() * thread.blockSizeZ();
    }

    @Override
    public int lane() {
        return Intrinsics.lane();
    }

    @Override
    public <T> DevicePtr<T> shared(Class<T> type, int count) {
        return Pointer.reserve(Space.SHARED, Intrinsics.typeOf(type), count);
    }

    @Override
    public <T> DevicePtr<T> dynamicShared(Class<T> type) {
        return Pointer.dynamicShared(Intrinsics.typeOf(type), dynamicSharedBytes);
    }

    @Override
    public void barrier() {
        Intrinsics.barrier();
    }

    @Override
    public void warpBarrier() {
        Intrinsics.warpBarrier();
    }

    @Override
    public <T> T shuffle(T value, int lane) {
        return Intrinsics.shuffle(value, lane);
    }

    @Override
    public <T> T shuffleUp(T value, int delta) {
        return shuffleWithin(value, lane() - delta);
    }

    @Override
    public <T> T shuffleDown(T value, int delta) {
        // A block's last warp may be partly filled.
        boolean present = delta < threadsInBlock(this) - rankInBlock(this);
        return shuffleWithin(value, present ? lane() + delta : lane());
    }

    private <T> T shuffleWithin(T value, int source) {
        return Intrinsics.shuffle(value, source >= 0 && source < warpSize() ? source : lane());
    }

    @Override
    public <T> T shuffleXor(T value, int mask) {
        return Intrinsics.shuffle(value, lane() ^ mask);
    }

    @Override
    public long ballot(boolean vote) {
        return Intrinsics.ballot(vote);
    }

    @Override
    public boolean any(boolean vote) {
        return ballot(vote) != 0;
    }

    @Override
    public boolean all(boolean vote) {
        return !any(!vote);
    }

    @Override
    public long match(long value) {
        long peers = 0;
        for (long open = ballot(true); open != 0; ) {
            boolean same = value == Intrinsics.shuffle(value, Long.numberOfTrailingZeros(open));
            long group = ballot(same) & open;
            if (same) peers |= group;
            open &= ~(group | Long.lowestOneBit(open));
        }
        return peers;
    }

    @Override
    public void printf(String format, Object... arguments) {
        Intrinsics.printf(format, arguments);
    }
}
