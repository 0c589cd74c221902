package dev.merapi.internal.driver.cpu;

import dev.merapi.error.ComputeException;
import dev.merapi.internal.driver.Launch;
import dev.merapi.internal.emit.jvm.ProcessMemory;
import dev.merapi.internal.kernel.Coordinate;
import dev.merapi.internal.kernel.Lane;
import dev.merapi.internal.kernel.Space;
import java.lang.foreign.MemorySegment;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** One thread of a simulated block. */
final class SimulatedThread implements Lane {
    private static final ThreadFactory VIRTUAL = Thread.ofVirtual()
            .name("merapi-sim")
            .inheritInheritableThreadLocals(false)
            .factory();

    /** A thread's first private arrays are simply new. Only one that keeps asking, in a loop, pays for call sites. */
    private static final int FRESH_PRIVATE_BYTES = 16 * 1024;

    private static final int PAUSES_PER_YIELD = 8;
    private static final int PAUSES_PER_NAP = 512;
    /** A long loop would keep its carrier from other queues' kernels, and from the program's own virtual threads. */
    private static final int ACCESSES_PER_NAP = 1 << 16;

    private static final long NAP_NANOS = 50_000;

    /** Unwinds the threads of a launch that has faulted. */
    private static final class Stop extends Error {
        private static final long serialVersionUID = 1L;

        Stop() {
            super(null, null, false, false);
        }
    }

    private final SimulatedGrid grid;
    private final SimulatedBlock block;
    private final Rendezvous warp;
    private final int lane;
    private final int x;
    private final int y;
    private final int z;
    private volatile @Nullable Thread sleeper;
    private @Nullable Map<CallSite, Long> privateBySite;
    private long freshPrivateBytes;
    private int pauses;
    private int accesses;

    SimulatedThread(SimulatedGrid grid, SimulatedBlock block, Rendezvous warp, int index) {
        this.grid = grid;
        this.block = block;
        this.warp = warp;
        Launch launch = grid.launch();
        lane = index % grid.kernel().warpSize();
        x = index % launch.threadsX();
        y = index / launch.threadsX() % launch.threadsY();
        z = index / launch.threadsX() / launch.threadsY();
    }

    static void start(Runnable task) {
        VIRTUAL.newThread(task).start();
    }

    void run() {
        if (grid.isStopped()) return;
        privateBySite = null;
        freshPrivateBytes = 0;
        pauses = 0;
        try {
            ScopedValue.where(CURRENT, this).run(grid.simulation()::run);
            block.end(warp);
        } catch (Throwable e) {
            fault(e);
        } finally {
            if (sleeper != null) sleeper = null;
        }
    }

    /** Gives what unwinds the thread, past the handlers of a kernel's own exceptions. */
    private Stop fault(Throwable exception) {
        grid.fault(exception, new int[] {block.index(0), block.index(1), block.index(2), x, y, z});
        return new Stop();
    }

    /** Waits to be woken. It may return for no reason, and the first time it does, so that no wake-up is lost. */
    void sleep() {
        endIfStopped();
        if (sleeper != null) {
            LockSupport.park(this);
        } else {
            sleeper = Thread.currentThread();
            block.spread();
        }
    }

    @SuppressWarnings("ReferenceEquality") // A thread is its identity.
    void wake() {
        Thread thread = sleeper;
        if (thread != Thread.currentThread()) LockSupport.unpark(thread);
    }

    private void endIfStopped() {
        if (grid.isStopped()) throw new Stop();
    }

    @Override
    public int coordinate(Coordinate coordinate, int axis) {
        Launch launch = grid.launch();
        return switch (coordinate) {
            case THREAD_INDEX -> along(axis, x, y, z);
            case BLOCK_SIZE -> along(axis, launch.threadsX(), launch.threadsY(), launch.threadsZ());
            case BLOCK_INDEX -> block.index(axis);
            case BLOCK_COUNT -> along(axis, launch.blocksX(), launch.blocksY(), launch.blocksZ());
        };
    }

    private static int along(int axis, int x, int y, int z) {
        return axis == 0 ? x : axis == 1 ? y : z;
    }

    @Override
    public int warpSize() {
        return grid.kernel().warpSize();
    }

    @Override
    public int lane() {
        return lane;
    }

    @Override
    public boolean checksBounds() {
        return grid.checksBounds();
    }

    @Override
    public boolean hasFaulted() {
        return grid.simulation().hasFaulted();
    }

    @Override
    public long reserve(Space space, long bytes) {
        if (space == Space.SHARED) {
            return block.shared(
                    grid.kernel().hasOneSharedVariableOf(bytes) ? bytes : List.of(CallSite.current(), bytes), bytes);
        }
        if (freshPrivateBytes < FRESH_PRIVATE_BYTES) {
            freshPrivateBytes += Math.max(bytes, 1);
            return block.memory().take(bytes);
        }
        if (privateBySite == null) privateBySite = new HashMap<>();
        return privateBySite.computeIfAbsent(
                CallSite.current(), _ -> block.memory().take(bytes));
    }

    @Override
    public long dynamicShared() {
        return block.shared("dynamic", grid.launch().dynamicSharedBytes());
    }

    @Override
    public MemorySegment memory() {
        if (grid.refusesAccess()) throw new Stop();
        if (++accesses % ACCESSES_PER_NAP == 0 && Thread.currentThread().isVirtual())
            LockSupport.parkNanos(this, NAP_NANOS);
        return ProcessMemory.ALL;
    }

    @Override
    public void barrier() {
        try {
            block.barrier(this, warp);
        } catch (ComputeException divergence) {
            throw fault(divergence);
        }
    }

    @Override
    public @Nullable Object[] exchange(@Nullable Object value) {
        try {
            return warp.exchange(this, value);
        } catch (ComputeException divergence) {
            throw fault(divergence);
        }
    }

    /** The scheduler prefers a thread that yields to one that was woken from outside, so a long spin also naps. */
    @Override
    @SuppressWarnings("ThreadPriorityCheck") // Virtual threads are never preempted.
    public void pause() {
        endIfStopped();
        if (++pauses % PAUSES_PER_YIELD != 0) return;
        block.spread();
        if (pauses % PAUSES_PER_NAP != 0) {
            Thread.yield();
        } else if (grid.simulation().hasFaulted()) {
            // What it waits for may never come. The fault that counts is known already.
            throw new Stop();
        } else {
            LockSupport.parkNanos(this, NAP_NANOS);
        }
    }

    @Override
    public void print(String text) {
        grid.simulation().print(text);
    }
}
