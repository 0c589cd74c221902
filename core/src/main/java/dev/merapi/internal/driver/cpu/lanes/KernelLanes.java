package dev.merapi.internal.driver.cpu.lanes;

import dev.merapi.internal.artifact.LaneCode;
import dev.merapi.internal.artifact.LaneSource;
import dev.merapi.internal.compile.LaneSettings;
import dev.merapi.internal.emit.jvm.JvmKernel;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** The parts of one kernel that may get lanes. With none, its launches only run the scalar form. */
public final class KernelLanes {
    /** A shorter row fills no vector, and its blocks may be too small to pay for the contest. */
    private static final int LEAST_ROW = 4;

    private final JvmKernel scalar;
    private final @Nullable Part threads;
    private final @Nullable Part[] loops;

    /** Only a hint, so queues may race for it. */
    private boolean launched;

    /** @param polls whether a thread may spin until memory changes */
    public KernelLanes(JvmKernel scalar, boolean polls) {
        this.scalar = scalar;
        List<LaneSource> sources = scalar.code().lanes();
        loops = new Part[sources.isEmpty() ? 0 : sources.getLast().loop() + 1];
        Part whole = null;
        AtomicBoolean proven = new AtomicBoolean();
        for (LaneSource source : sources) {
            Part part = new Part(source, scalar.code(), polls, LaneSettings.current(), new Contest(proven));
            if (source.loop() == LaneSource.THREADS) whole = part;
            else loops[source.loop()] = part;
        }
        threads = whole;
    }

    /**
     * Starts a launch.
     *
     * @param dimensions the grid's blocks along x, y and z, and then a block's threads
     * @param cores how many should have something to do
     */
    public Run launch(int[] dimensions, int dynamicSharedBytes, long[] words, int cores) {
        Run run = new Run(dimensions, dynamicSharedBytes, words, cores, !launched, new AtomicBoolean());
        launched = true;
        return run;
    }

    /** One launch. It cuts each row of a block into groups: of a thread for each lane if it may use lanes, or else of one. */
    public final class Run {
        private final int[] dimensions;
        private final int dynamicSharedBytes;
        private final long[] words;
        private final Part.Occasion occasion;
        private final @Nullable Part contested;
        private final AtomicBoolean aborted;
        private final boolean awaitsLanes;
        private final Part.@Nullable Loaded lanes;
        private final int width;
        private final int groupsInRow;

        private Run(
                int[] dimensions,
                int dynamicSharedBytes,
                long[] words,
                int cores,
                boolean first,
                AtomicBoolean aborted) {
            this.aborted = aborted;
            this.dimensions = dimensions;
            this.dynamicSharedBytes = dynamicSharedBytes;
            this.words = words;
            this.occasion = new Part.Occasion(first, dimensions[3]);
            contested = threads != null && (dimensions[3] >= LEAST_ROW || threads.isForced()) ? threads : null;
            Part.Loaded loaded = contested == null ? null : contested.loaded(occasion);
            lanes = loaded != null
                            && suits(
                                    loaded.code(),
                                    Objects.requireNonNull(contested).isForced() ? 1 : cores)
                    ? loaded
                    : null;
            awaitsLanes = loaded == null;
            width = lanes == null ? 1 : lanes.code().lanes();
            groupsInRow = Math.ceilDiv(dimensions[3], width);
        }

        private boolean suits(LaneCode code, int cores) {
            if (code.wholeGroups() && dimensions[3] % code.lanes() != 0) return false;
            double groups = Math.ceilDiv(dimensions[3], code.lanes());
            for (int axis : new int[] {0, 1, 2, 4, 5}) groups *= dimensions[axis];
            return groups >= cores || !scalar.code().independent();
        }

        /** Those of a block. */
        public int groups() {
            return groupsInRow * dimensions[4] * dimensions[5];
        }

        /** Ends the launch's other blocks too. */
        public void abort() {
            aborted.set(true);
        }

        /** What one core runs the launch with. */
        public final class Core {
            private final @Nullable LaneStrips strips =
                    loops.length == 0 ? null : new LaneStrips(loops, occasion.first());
            private @Nullable GroupRunner plain;
            private @Nullable LaneRunner wide;
            private @Nullable Turn turn;
            private @Nullable Core successor;

            /** Runs some groups of a block: all, unless its threads are independent. Gives false if the launch has been aborted. */
            public boolean run(long block, int from, int to) {
                if (contested == null) return plain().run(block, from, to);
                if (lanes == null && contested.isLoaded())
                    return (awaitsLanes && to - from == groups())
                            ? successor().runWhole(block)
                            : plain().run(block, from, to);
                boolean divisible = scalar.code().independent();
                if (turn == null)
                    turn = new Turn(
                            contested,
                            lanes == null
                                    ? 0
                                    : (long) width * (divisible ? Math.min(groups(), Turn.LEAST_GROUPS) : groups()),
                            occasion);
                boolean alive = true;
                for (int next = from; next < to && alive; ) {
                    long most = turn.choose() / width;
                    int end = divisible && lanes != null ? next + Math.clamp(most, 1, to - next) : to;
                    GroupRunner form = turn.inLanes() ? wide() : plain();
                    turn.begin();
                    alive = form.run(block, next, end);
                    turn.end((long) (end - next) * width);
                    next = end;
                }
                return alive;
            }

            /** Takes the whole blocks of a long launch, once lanes have come in the middle of it. */
            private Core successor() {
                if (successor == null)
                    successor = new Run(dimensions, dynamicSharedBytes, words, 1, occasion.first(), aborted).new Core();
                return successor;
            }

            private boolean runWhole(long block) {
                return run(block, 0, groups());
            }

            private GroupRunner plain() {
                if (plain == null)
                    plain = new GroupRunner.OneByOne(
                            scalar.newRunner(dimensions, dynamicSharedBytes, words, aborted, strips),
                            dimensions[3],
                            width);
                return plain;
            }

            private LaneRunner wide() {
                if (wide == null) {
                    wide = new LaneRunner(
                            Objects.requireNonNull(lanes),
                            dimensions,
                            scalar.code().dynamicSharedOffset() + dynamicSharedBytes,
                            aborted);
                    System.arraycopy(words, 0, wide.words, 0, wide.words.length - LaneCode.ADDED_WORDS);
                }
                return wide;
            }

            /** Gives back what it has borrowed. */
            public void close() {
                if (strips != null) strips.close();
                if (turn != null) turn.close();
                if (wide != null) wide.close();
                if (successor != null) successor.close();
            }
        }
    }
}
