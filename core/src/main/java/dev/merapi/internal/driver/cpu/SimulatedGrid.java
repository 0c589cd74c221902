package dev.merapi.internal.driver.cpu;

import dev.merapi.internal.driver.Launch;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/** One simulated launch. A few blocks are in flight, and each that ends makes room for the next in its order. */
final class SimulatedGrid {
    /**
     * After a fault, threads that wait for nobody go on, as on a card: a sort counts on that to store a tile whole. Only a loop
     * that waits for a plain store may never end, so the threads together get this many more accesses.
     */
    private static final int LATE_ACCESSES = 1 << 22;

    private final SimulatedKernel kernel;
    private final Launch launch;
    private final Launch.Simulation simulation;
    private final BlockOrder order;
    private final boolean checksBounds;
    private final List<SimulatedBlock> residents = new ArrayList<>();
    private final AtomicLong nextTurn = new AtomicLong();
    private final AtomicBoolean stopped = new AtomicBoolean();
    private final AtomicInteger lateAccesses = new AtomicInteger();

    SimulatedGrid(
            SimulatedKernel kernel, Launch launch, Launch.Simulation simulation, BlockOrder order, HostHeap heap) {
        this.order = order;
        this.kernel = kernel;
        this.launch = launch;
        this.simulation = simulation;
        this.checksBounds = simulation.checksBounds();
        long count = Math.min(order.blocks(), order.residents());
        for (int i = 0; i < count; i++) residents.add(new SimulatedBlock(this, new PoisonedMemory(heap)));
    }

    void run() {
        if (residents.size() == 1 && !kernel.isCooperative()) {
            runBlocks(residents.getFirst());
            return;
        }
        Semaphore done = new Semaphore(0);
        for (SimulatedBlock resident : residents) {
            SimulatedThread.start(() -> {
                try {
                    runBlocks(resident);
                } finally {
                    done.release();
                }
            });
        }
        done.acquireUninterruptibly(residents.size());
    }

    @SuppressWarnings("ThreadPriorityCheck") // Virtual threads are never preempted, and others need a carrier too.
    private void runBlocks(SimulatedBlock resident) {
        for (long turn; !isStopped() && (turn = nextTurn.getAndIncrement()) < order.blocks(); ) {
            resident.run(order.blockAt(turn));
            if (Thread.currentThread().isVirtual()) Thread.yield();
        }
        resident.memory().free();
    }

    /** Ends the launch. Only the first fault counts, since the others may follow from it. */
    void fault(Throwable exception, int[] blockAndThread) {
        if (stopped.getAndSet(true)) return;
        for (SimulatedBlock resident : residents) resident.wakeAll();
        simulation.fault(exception, blockAndThread);
    }

    boolean isStopped() {
        return stopped.get();
    }

    /** Counts an access to memory, and gives whether its thread must end instead. */
    boolean refusesAccess() {
        return isStopped() && lateAccesses.incrementAndGet() > LATE_ACCESSES;
    }

    boolean checksBounds() {
        return checksBounds;
    }

    SimulatedKernel kernel() {
        return kernel;
    }

    Launch launch() {
        return launch;
    }

    Launch.Simulation simulation() {
        return simulation;
    }
}
