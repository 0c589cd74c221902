package dev.merapi.internal.emit.jvm;

import dev.merapi.internal.artifact.JvmCode;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * The superclass of generated kernels, and the memory and scheduler of the block that one is running. Generated code
 * reads and writes the package-private fields.
 *
 * <p>A thread's state is the region where it goes on, times {@link #STEP}, plus what it waits for. The lowest state
 * always goes first, so threads that took different branches come together again.
 */
public abstract class BlockRunner {
    static final int STEP = 4;
    static final int SPINNING = 1 << 28;
    static final int AT_WARP_BARRIER = 2 << 28;
    static final int AT_SHUFFLE = AT_WARP_BARRIER + 1;
    static final int AT_BALLOT = AT_WARP_BARRIER + 2;
    static final int AT_BARRIER = 3 << 28;
    static final int ENDED = Integer.MAX_VALUE;

    private static final int REGION_BITS = SPINNING - STEP;
    private static final int SPINS_PER_YIELD = 64;

    long[] words = {};
    /** Shared and private memory: each an array of bytes or of ints, as the {@link VariableLayout} says. */
    Object shared = new byte[0];

    Object privates = new byte[0];
    Object tables = new byte[0];
    /** It starts with the results of the last call that did not return them directly. */
    long[] frames = {};
    /** Where the stacks of recursive functions end: in {@link #frames}, and in bytes of private memory. */
    int frameTop;

    int privateTop;

    /** The thread that is in a function, if that asks for its position. */
    int caller;

    /** One for all runners of the kernel, which the generated code of its long loops asks. */
    @Nullable
    Pace pace;

    /** Only a kernel with independent loops has one. */
    @Nullable
    StripLanes lanes;

    int[] states = {};
    /** What each thread brings to a warp operation, the lane that it asks for, and what it gets. */
    int[] offers = {};

    int[] sources = {};
    long[] received = {};
    /** The indices along x, y and z of each thread of a framed kernel. */
    int[] threadIndices = {};
    /** The sizes of the block, the index of the block, and the sizes of the grid, each along x, y and z. */
    final int[] place = new int[9];
    /** A kernel with no frame runs one row of the block at a time: its y, its z, and the number of its first thread. */
    int rowY;

    int rowZ;
    int rowStart;

    private AtomicBoolean aborted = new AtomicBoolean();
    private boolean framed;
    private int warpSize;

    BlockRunner() {}

    /** A new runner of the same class. */
    abstract BlockRunner another();

    /** Runs a region for those of the threads that are ready to enter it; or with no frame, for a part of the row. */
    abstract void region(int index, int from, int to);

    final void prepare(JvmCode kernel, int[] dimensions, int dynamicSharedBytes, long[] words, AtomicBoolean aborted) {
        this.words = words;
        this.aborted = aborted;
        System.arraycopy(dimensions, 3, place, 0, 3);
        System.arraycopy(dimensions, 0, place, 6, 3);
        framed = kernel.framed();
        warpSize = kernel.warpSize();
        tables = kernel.tables();
        int threads = place[0] * place[1] * place[2];
        int liveThreads = !framed ? 1 : kernel.waits() ? threads : Math.min(threads, warpSize);
        shared = memory(kernel.sharesInts(), kernel.dynamicSharedOffset() + dynamicSharedBytes);
        privateTop = Math.addExact(
                kernel.functionPrivateBytes(), Math.multiplyExact(liveThreads, kernel.threadPrivateBytes()));
        privates = memory(kernel.keepsInts(), privateTop);
        frameTop = kernel.functionSlots() + liveThreads * kernel.threadSlots();
        frames = new long[frameTop];
        if (!framed) return;
        states = new int[threads];
        offers = new int[threads];
        sources = new int[threads];
        received = new long[threads];
        threadIndices = new int[3 * threads];
        for (int thread = 0; thread < threads; thread++) {
            threadIndices[3 * thread] = thread % place[0];
            threadIndices[3 * thread + 1] = thread / place[0] % place[1];
            threadIndices[3 * thread + 2] = thread / place[0] / place[1];
        }
    }

    private static Object memory(boolean ofInts, int bytes) {
        return ofInts ? new int[bytes / Integer.BYTES] : new byte[bytes];
    }

    /** Makes room for a call of a recursive function, or with negative sizes gives it back. The arrays may be replaced. */
    final void reserve(int slots, int bytes) {
        frameTop += slots;
        privateTop += bytes;
        if (frameTop > frames.length) frames = Arrays.copyOf(frames, 2 * frameTop);
        if (privates instanceof byte[] array && privateTop > array.length)
            privates = Arrays.copyOf(array, 2 * privateTop);
        if (privates instanceof int[] array && privateTop / Integer.BYTES > array.length)
            privates = Arrays.copyOf(array, 2 * (privateTop / Integer.BYTES));
    }

    final void abort() {
        aborted.set(true);
    }

    /**
     * Runs a range of one block's threads: all of them, unless they are independent. Gives false if the launch has
     * been aborted.
     */
    public final boolean run(long block, int from, int to) {
        if (block < place[6]) {
            place[3] = (int) block;
            place[4] = 0;
            place[5] = 0;
        } else {
            place[3] = (int) (block % place[6]);
            place[4] = (int) (block / place[6] % place[7]);
            place[5] = (int) (block / place[6] / place[7]);
        }
        if (framed) schedule(from, to);
        else runRows(from, to);
        return !aborted.get();
    }

    /** Runs a kernel whose one thread only calls a function, and copies that one's results. */
    public final void call(long[] results, int count) {
        region(0, 0, 1);
        System.arraycopy(frames, 0, results, 0, count);
    }

    private void runRows(int from, int to) {
        int width = place[0];
        for (int row = from / width; row * width < to && !aborted.get(); row++) {
            rowY = row % place[1];
            rowZ = row / place[1];
            rowStart = row * width;
            region(0, Math.max(0, from - rowStart), Math.min(width, to - rowStart));
        }
    }

    @SuppressWarnings("ThreadPriorityCheck") // A spinning block may wait for one whose Java thread has no core.
    private void schedule(int from, int to) {
        Arrays.fill(states, from, to, 0);
        for (int spins = 1; !aborted.get(); ) {
            int lowest = ENDED;
            for (int warp = from; warp < to; warp += warpSize)
                lowest = Math.min(lowest, advance(warp, Math.min(warp + warpSize, to)));
            if (lowest == ENDED) return;
            release(from, to, lowest < AT_BARRIER ? AT_WARP_BARRIER : ENDED);
            if (lowest < AT_BARRIER && spins++ % SPINS_PER_YIELD == 0) Thread.yield();
        }
    }

    /** Lets the threads go on whose state is below a limit. */
    private void release(int from, int to, int limit) {
        for (int thread = from; thread < to; thread++) {
            if (states[thread] < limit) states[thread] &= REGION_BITS;
        }
    }

    /** Runs a warp until it depends on others, and gives its lowest state. */
    private int advance(int from, int to) {
        while (!aborted.get()) {
            int lowest = ENDED;
            for (int thread = from; thread < to; thread++) lowest = Math.min(lowest, states[thread]);
            if (lowest >= AT_BARRIER || (lowest >= SPINNING && lowest < AT_WARP_BARRIER)) return lowest;
            if (lowest >= AT_WARP_BARRIER) exchange(from, to, lowest);
            region((lowest & REGION_BITS) / STEP, from, to);
        }
        return ENDED;
    }

    /** Completes the warp operation of the threads in the given state. */
    private void exchange(int from, int to, int state) {
        int operation = state & ~REGION_BITS;
        long votes = 0;
        if (operation == AT_BALLOT) {
            for (int thread = from; thread < to; thread++) {
                if (states[thread] == state) votes |= (long) offers[thread] << (thread - from);
            }
        }
        for (int thread = from; thread < to; thread++) {
            if (states[thread] != state) continue;
            states[thread] = state & REGION_BITS;
            received[thread] = operation == AT_SHUFFLE
                    ? offers[Math.min(from + (sources[thread] & (warpSize - 1)), to - 1)]
                    : votes;
        }
    }
}
