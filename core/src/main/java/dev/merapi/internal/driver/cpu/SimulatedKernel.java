package dev.merapi.internal.driver.cpu;

import dev.merapi.internal.driver.BuildCache;
import dev.merapi.internal.driver.Launch;
import dev.merapi.internal.ir.Effects;
import dev.merapi.internal.ir.KernelCode;
import dev.merapi.internal.ir.Op;
import dev.merapi.internal.ir.Value;
import dev.merapi.internal.kernel.Space;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A kernel of the simulator. Its IR tells which short cuts are safe, and runs only if a launch brings no lambda. */
final class SimulatedKernel extends HostKernel {
    static final int UNITS = 2;

    /** Finding a call site costs as much as ten waits, so only this many arrivals at barriers are compared. */
    private static final int BARRIER_SITE_CHECKS = 2048;

    private final KernelCode code;
    private final BuildCache cache;
    private final HostHeap heap;
    private final boolean cooperative;
    private final Map<Long, Long> sharedVariablesBySize;
    private final AtomicInteger barrierSiteChecks;
    private @Nullable CompiledKernel compiled;

    SimulatedKernel(KernelCode code, BuildCache cache, HostHeap heap) {
        super(code);
        this.code = code;
        this.cache = cache;
        this.heap = heap;
        List<Op> ops = code.entry().instructions().stream().map(Value::op).toList();
        cooperative = ops.stream().anyMatch(op -> Effects.of(op).converges());
        sharedVariablesBySize = code.entry().variables().stream()
                .filter(variable -> variable.space() == Space.SHARED)
                .collect(Collectors.groupingBy(variable -> (long) variable.bytes(), Collectors.counting()));
        long barriers = ops.stream().filter(op -> op instanceof Op.Barrier).count();
        barrierSiteChecks = new AtomicInteger(barriers > 1 ? BARRIER_SITE_CHECKS : 0);
    }

    @Override
    void run(Launch launch) {
        Launch.Simulation simulation = launch.simulation();
        if (simulation == null) compiled().run(launch);
        else if (simulation.begins()) new SimulatedGrid(this, launch, simulation, heap).run();
    }

    private synchronized CompiledKernel compiled() {
        if (compiled == null) compiled = new CompiledKernel(code, cache);
        return compiled;
    }

    /** Enough small blocks are in flight for a look-back to need more than one warp's window. */
    @Override
    int residentBlocks(int blockSize) {
        return Math.clamp(HostDevice.MAX_BLOCK_SIZE / blockSize, 1, 32);
    }

    int warpSize() {
        return code.warpSize();
    }

    /** Whether its threads have barriers or warp operations. */
    boolean isCooperative() {
        return cooperative;
    }

    /** Whether just one call site asks for this much shared memory, so that the size tells the site. */
    boolean hasOneSharedVariableOf(long bytes) {
        return sharedVariablesBySize.getOrDefault(bytes, 0L) == 1;
    }

    /** Whether this arrival at a barrier should be checked for being at the same one as the others. */
    boolean checksBarrierSite() {
        return barrierSiteChecks.get() > 0 && barrierSiteChecks.decrementAndGet() >= 0;
    }
}
