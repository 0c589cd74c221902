package dev.merapi.internal.driver.cpu;

import dev.merapi.internal.artifact.JvmCode;
import dev.merapi.internal.artifact.Usage;
import dev.merapi.internal.driver.Launch;
import dev.merapi.internal.driver.cpu.lanes.KernelLanes;
import dev.merapi.internal.emit.jvm.JvmKernel;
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

    private final JvmCode code;
    private final KernelLanes forms;

    /** Only a hint, so queues may race for it. */
    private long youthLeft = YOUTH_NANOS;

    CompiledKernel(JvmCode code, Usage usage, boolean polls) {
        super(usage);
        this.code = code;
        forms = new KernelLanes(new JvmKernel(code), polls);
    }

    @Override
    void run(Launch launch) {
        long blocks = blocksOf(launch);
        boolean solitary = blocks <= SOLITARY_COST / threadsOf(launch) / code.threadCost();
        int[] dimensions = {
            launch.blocksX(),
            launch.blocksY(),
            launch.blocksZ(),
            launch.threadsX(),
            launch.threadsY(),
            launch.threadsZ()
        };
        KernelLanes.Run run =
                forms.launch(dimensions, launch.dynamicSharedBytes(), launch.words(), solitary ? 1 : Cores.COUNT);
        int groups = run.groups();
        // With few blocks, one core would be left with all the threads of each.
        int slices = solitary || !code.independent()
                ? 1
                : Math.clamp((long) PIECES_PER_CORE * Cores.COUNT / blocks, 1, groups);
        Supplier<Cores.Worker> workers = () -> new Share(run, run.new Core(), groups, slices);
        long youth = youthLeft;
        long start = youth > 0 ? System.nanoTime() : 0;
        if (solitary) Cores.alone(blocks, workers.get());
        else Cores.share(blocks * slices, workers, youth);
        if (youth > 0) youthLeft = youth - (System.nanoTime() - start);
    }

    /** One core's part in a launch, whose items are slices of blocks. */
    private record Share(KernelLanes.Run run, KernelLanes.Run.Core core, int groups, int slices)
            implements Cores.Worker {
        @Override
        public boolean work(long from, long to) {
            long piece = from;
            try {
                for (; piece < to; piece++) {
                    int slice = (int) (piece % slices);
                    if (!core.run(piece / slices, slice * groups / slices, (slice + 1) * groups / slices)) return false;
                }
                return true;
            } finally {
                // After an exception too, or a block on another core might wait for this one for ever.
                if (piece < to) run.abort();
            }
        }

        @Override
        public void end() {
            core.close();
        }
    }

    @Override
    int residentBlocks(int blockSize) {
        return 1;
    }
}
