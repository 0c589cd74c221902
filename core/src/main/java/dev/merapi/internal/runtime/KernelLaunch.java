package dev.merapi.internal.runtime;

import dev.merapi.internal.driver.DriverQueue;
import dev.merapi.internal.driver.Launch;
import dev.merapi.internal.ir.pass.Reports;
import dev.merapi.internal.kernel.Invocation;
import dev.merapi.internal.profile.Activity;
import org.jspecify.annotations.Nullable;

/** A launch whose grid has its block. Word 0 of a kernel that was made of IR is left for the status block's address. */
final class KernelLaunch implements Command {
    private final LoadedKernel kernel;
    private final @Nullable CompiledCode code;
    private final GridShape grid;
    private final long[] words;
    private final Use[] uses;
    private final @Nullable Invocation simulated;
    private final boolean boundsChecks;

    /**
     * Takes over the words.
     *
     * @param code null for a vendor's own kernel
     * @param simulated what runs in place of the code, on a simulated device
     */
    KernelLaunch(
            LoadedKernel kernel,
            @Nullable CompiledCode code,
            GridShape grid,
            long[] words,
            Use[] uses,
            @Nullable Invocation simulated,
            boolean boundsChecks) {
        this.kernel = kernel;
        this.code = code;
        this.grid = grid;
        this.words = words;
        this.uses = uses;
        this.simulated = simulated;
        this.boundsChecks = boundsChecks;
    }

    void submitTo(CommandSink sink) {
        if (grid.isEmpty()) {
            sink.requireOpen();
            for (Use use : uses) use.verify();
            return;
        }
        sink.submit(this);
        sink.context.tally.launches.increment();
    }

    @Override
    public Use[] uses() {
        return uses;
    }

    @Override
    public void issue(DriverQueue queue, Sequencer owner) {
        QueueStatus status = owner.status();
        long[] arguments = code == null ? words : Reports.arguments(words, status.address(), code.tag);
        if (code != null && code.reports != null) status.expectNews();
        owner.noteLaunch();
        queue.launch(
                kernel.driver,
                new Launch(
                        blocks(grid.x(), grid.blockX()),
                        blocks(grid.y(), grid.blockY()),
                        blocks(grid.z(), grid.blockZ()),
                        grid.blockX(),
                        grid.blockY(),
                        grid.blockZ(),
                        grid.sharedBytes(),
                        arguments,
                        simulated == null ? null : status.simulation(simulated, boundsChecks)));
    }

    private static int blocks(long threads, int blockSize) {
        return threads <= blockSize ? 1 : (int) Math.ceilDiv(threads, blockSize);
    }

    @Override
    public Activity activity() {
        return new Activity.Launch(kernel.label, grid.x() * grid.y() * grid.z());
    }
}
