package dev.merapi.internal.driver.cpu;

import dev.merapi.internal.driver.Launch;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * The place where one simulated block after another runs. A block's threads run one after the other on a single Java
 * thread until one of them has to wait; then each of the rest gets a virtual thread.
 */
final class SimulatedBlock {
    private final SimulatedGrid grid;
    private final PoisonedMemory memory;
    private final SimulatedThread[] threads;
    private final Rendezvous barrier;
    private final List<Rendezvous> warps = new ArrayList<>();
    private final Map<Object, Long> shared = new ConcurrentHashMap<>();
    private final AtomicReference<@Nullable CallSite> barrierSite = new AtomicReference<>();
    private final Semaphore ended = new Semaphore(0);
    private final int[] index = new int[3];
    /** The threads that have begun, or have been given a virtual thread. It changes only while one thread runs. */
    private int begun;

    private int spawned;

    SimulatedBlock(SimulatedGrid grid, PoisonedMemory memory) {
        this.grid = grid;
        this.memory = memory;
        threads = new SimulatedThread[HostKernel.threadsOf(grid.launch())];
        barrier = new Rendezvous(threads, 0, threads.length, 0);
        int warpSize = grid.kernel().warpSize();
        for (int i = 0; i < threads.length; i++) {
            if (i % warpSize == 0)
                warps.add(new Rendezvous(threads, i, Math.min(warpSize, threads.length - i), warpSize));
            threads[i] = new SimulatedThread(grid, this, warps.getLast(), i);
        }
    }

    void run(long block) {
        Launch launch = grid.launch();
        index[0] = (int) (block % launch.blocksX());
        index[1] = (int) (block / launch.blocksX() % launch.blocksY());
        index[2] = (int) (block / launch.blocksX() / launch.blocksY());
        memory.reset();
        shared.clear();
        barrier.reset();
        warps.forEach(Rendezvous::reset);
        begun = 0;
        spawned = 0;
        while (begun < threads.length) threads[begun++].run();
        ended.acquireUninterruptibly(spawned);
    }

    /** Gives each thread that has not begun a virtual thread, because the current one is about to wait. */
    void spread() {
        int first = begun;
        if (first == threads.length) return;
        begun = threads.length;
        for (int i = first; i < threads.length; i++) {
            SimulatedThread thread = threads[i];
            SimulatedThread.start(() -> {
                try {
                    thread.run();
                } finally {
                    ended.release();
                }
            });
            spawned++;
        }
    }

    /** Waits until all threads are here. */
    void barrier(SimulatedThread thread, Rendezvous warp) {
        if (grid.kernel().checksBarrierSite()) {
            CallSite site = CallSite.current();
            CallSite first = barrierSite.compareAndExchange(null, site);
            if (first != null && !first.equals(site))
                throw Rendezvous.divergence("the threads of a block reached different barriers");
        }
        warp.leave();
        barrier.meet(thread, "threads of a block reached a barrier", () -> {
            barrierSite.set(null);
            warps.forEach(Rendezvous::reset);
        });
    }

    /** Tells those who wait, now or later, that a thread will not come. */
    void end(Rendezvous warp) {
        warp.leave();
        barrier.leave();
    }

    long shared(Object key, long bytes) {
        Long address = shared.get(key);
        return address != null ? address : shared.computeIfAbsent(key, _ -> memory.take(bytes));
    }

    void wakeAll() {
        barrier.wakeAll();
    }

    int index(int axis) {
        return index[axis];
    }

    PoisonedMemory memory() {
        return memory;
    }
}
