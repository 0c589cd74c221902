package dev.merapi.internal.driver.cpu.lanes;

import dev.merapi.internal.artifact.JvmCode;
import dev.merapi.internal.artifact.LaneCode;
import dev.merapi.internal.artifact.LaneSource;
import dev.merapi.internal.compile.LaneCompiler;
import dev.merapi.internal.compile.LaneSettings;
import dev.merapi.internal.emit.jvm.BlockRunner;
import dev.merapi.internal.emit.jvm.JvmKernel;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** A kernel's threads or one of its loops, with the lanes that it may get and the contest of its two forms. */
final class Part {
    /** Its one thread ends when there is nothing to compile. */
    private static final Executor COMPILER =
            new ThreadPoolExecutor(0, 1, 1, TimeUnit.SECONDS, new LinkedBlockingQueue<>(), Part::newCompiler);

    /** Enough for HotSpot's first compiler to take up the Vector API's own methods. */
    private static final int DRILLS = 400;

    /** The code for lanes, as a loaded class. */
    record Loaded(LaneCode code, JvmKernel kernel, MemorySegment tables) {}

    /**
     * A launch, as far as it bears on compiling.
     *
     * @param first whether it is the kernel's first
     * @param row the threads in a row of its blocks, or the trips of a loop
     */
    record Occasion(boolean first, int row) {}

    final Contest contest;

    private final LaneSource source;
    private final JvmCode scalar;
    private final boolean polls;
    private final LaneSettings settings;
    private final AtomicBoolean asked = new AtomicBoolean();
    private volatile @Nullable Loaded loaded;
    private volatile boolean refused;

    Part(LaneSource source, JvmCode scalar, boolean polls, LaneSettings settings, Contest contest) {
        this.contest = contest;
        this.source = source;
        this.scalar = scalar;
        this.polls = polls;
        this.settings = settings;
    }

    private static Thread newCompiler(Runnable work) {
        Thread thread = Thread.ofPlatform()
                .name("merapi-lanes")
                .daemon()
                .inheritInheritableThreadLocals(false)
                .unstarted(work);
        thread.setContextClassLoader(null);
        return thread;
    }

    boolean isForced() {
        return settings.forcedBits() > 0;
    }

    /** Whether it will never have lanes. */
    boolean isRefused() {
        return refused;
    }

    boolean isLoaded() {
        return loaded != null;
    }

    /** Its lanes, if it has any yet. Those that are forced are compiled now. */
    @Nullable
    Loaded loaded(Occasion occasion) {
        if (isForced() && loaded == null) {
            synchronized (this) {
                if (loaded == null && !refused) compile(occasion.row());
            }
        }
        return loaded;
    }

    /** Has the lanes compiled on another thread, once they are worth it. */
    void consider(Occasion occasion) {
        if (!asked.get() && contest.isWorthLanes(occasion.first()) && !asked.getAndSet(true))
            COMPILER.execute(() -> compile(occasion.row()));
    }

    private void compile(int row) {
        try {
            LaneCode code = LaneCompiler.compile(source, scalar, polls, settings, row);
            if (code == null) return;
            if (!isForced()) drill(code);
            MemorySegment tables = Arena.ofAuto()
                    .allocate(scalar.tables().length, LaneCode.ALIGNMENT)
                    .copyFrom(MemorySegment.ofArray(scalar.tables()));
            Loaded ready = new Loaded(code, new JvmKernel(code.code()), tables);
            contest.begin();
            loaded = ready;
        } finally {
            refused = loaded == null;
        }
    }

    /** The first use of each operation loads classes for milliseconds, which no launch should wait for. */
    private static void drill(LaneCode code) {
        try (Arena arena = Arena.ofConfined()) {
            long[] words = {arena.allocate(LaneCode.ALIGNMENT).address()};
            BlockRunner runner = new JvmKernel(code.drill())
                    .newRunner(new int[] {1, 1, 1, 1, 1, 1}, 0, words, new AtomicBoolean(), null);
            for (int i = 0; i < DRILLS; i++) runner.run(0, 0, 1);
        }
    }
}
