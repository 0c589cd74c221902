package dev.merapi.internal.driver.cpu;

import dev.merapi.internal.artifact.JvmCode;
import dev.merapi.internal.artifact.Usage;
import dev.merapi.internal.driver.Launch;
import dev.merapi.internal.emit.jvm.BlockRunner;
import dev.merapi.internal.emit.jvm.JvmKernel;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;

/** A kernel as a hidden class, whose blocks are shared out among the cores. */
final class CompiledKernel extends HostKernel {
    /** One core runs this many instructions in about the time that waking another takes. */
    private static final long SOLITARY_COST = 200_000;

    private static final int PIECES_PER_CORE = 8;

    /**
     * For about so long a kernel runs in HotSpot's profiling tiers, whose counters all threads share. More cores would
     * only fight over those, and keep HotSpot from compiling.
     */
    private static final long YOUTH_NANOS = 40_000_000;

    private final JvmKernel kernel;

    /** Only a hint, so queues may race for it. */
    private long youthLeft = YOUTH_NANOS;

    CompiledKernel(JvmCode code, Usage usage) {
        super(usage);
        kernel = new JvmKernel(code);
    }

    @Override
    void run(Launch launch) {
        long blocks = blocksOf(launch);
        int threads = threadsOf(launch);
        boolean solitary = blocks <= SOLITARY_COST / threads / kernel.code().threadCost();
        // With few blocks, one core would be left with all the threads of each.
        int slices = solitary || !kernel.code().independent()
                ? 1
                : Math.clamp((long) PIECES_PER_CORE * Cores.COUNT / blocks, 1, threads);
        int[] dimensions = {
            launch.blocksX(),
            launch.blocksY(),
            launch.blocksZ(),
            launch.threadsX(),
            launch.threadsY(),
            launch.threadsZ()
        };
        AtomicBoolean aborted = new AtomicBoolean();
        Supplier<Cores.Worker> workers = () -> {
            BlockRunner runner = kernel.newRunner(dimensions, launch.dynamicSharedBytes(), launch.words(), aborted);
            return (from, to) -> {
                boolean alive = false;
                try {
                    alive = runPieces(runner, threads, slices, from, to);
                    return alive;
                } finally {
                    // After an exception too, or a block on another core might wait for this one for ever.
                    if (!alive) aborted.set(true);
                }
            };
        };
        long youth = youthLeft;
        long start = youth > 0 ? System.nanoTime() : 0;
        if (solitary) workers.get().work(0, blocks);
        else Cores.share(blocks * slices, workers, youth);
        if (youth > 0) youthLeft = youth - (System.nanoTime() - start);
    }

    private static boolean runPieces(BlockRunner runner, int threads, int slices, long from, long to) {
        for (long piece = from; piece < to; piece++) {
            int slice = (int) (piece % slices);
            if (!runner.run(piece / slices, slice * threads / slices, (slice + 1) * threads / slices)) return false;
        }
        return true;
    }

    @Override
    int residentBlocks(int blockSize) {
        return 1;
    }
}
