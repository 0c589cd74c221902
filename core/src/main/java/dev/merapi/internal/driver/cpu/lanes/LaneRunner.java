package dev.merapi.internal.driver.cpu.lanes;

import dev.merapi.internal.artifact.LaneCode;
import dev.merapi.internal.emit.jvm.BlockRunner;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.ref.Reference;
import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** What one core runs a part's lanes with: a runner of their class, and native memory for a block. */
final class LaneRunner implements GroupRunner {
    /** Larger memory is freed after each launch. */
    private static final long MOST_KEPT_BYTES = 1 << 20;

    /** It holds no more than have been in use at once. */
    private static final Deque<MemorySegment> SPARE = new ConcurrentLinkedDeque<>();

    /** The source's arguments come first. */
    final long[] words;

    private final Part.Loaded lanes;
    private final LaneCode code;
    private final BlockRunner runner;
    private final MemorySegment memory;
    private final @Nullable Arena owner;
    private final int row;

    /**
     * @param dimensions as for the scalar form
     * @param sharedBytes static and dynamic together
     */
    LaneRunner(Part.Loaded lanes, int[] dimensions, int sharedBytes, AtomicBoolean aborted) {
        this.lanes = lanes;
        code = lanes.code();
        row = dimensions[3];
        int[] groups = dimensions.clone();
        groups[3] = code.byRows() ? 1 : Math.ceilDiv(row, code.lanes());
        // Only the threads of a framed kernel take turns.
        long pitch = code.code().framed() ? code.groupBytes() : 0;
        long own = Math.ceilDiv(LaneCode.EXCHANGE_BYTES + sharedBytes, LaneCode.ALIGNMENT) * (long) LaneCode.ALIGNMENT;
        long bytes = own + pitch * groups[3] * groups[4] * groups[5] + code.groupBytes();
        owner = bytes > MOST_KEPT_BYTES ? Arena.ofConfined() : null;
        memory = owner == null ? take(bytes) : owner.allocate(bytes, LaneCode.ALIGNMENT);
        long[] added = {
            lanes.tables().address(),
            memory.address() + LaneCode.EXCHANGE_BYTES,
            memory.address() + own,
            pitch,
            row,
            0,
            0
        };
        words = new long[code.words()];
        System.arraycopy(added, 0, words, words.length - added.length, added.length);
        runner = lanes.kernel().newRunner(groups, 0, words, aborted, null);
    }

    private static MemorySegment take(long bytes) {
        MemorySegment spare = SPARE.pollFirst();
        return spare != null && spare.byteSize() >= bytes
                ? spare
                : Arena.ofAuto().allocate(bytes, LaneCode.ALIGNMENT);
    }

    @Override
    public boolean run(long block, int from, int to) {
        if (!code.byRows()) return runner.run(block, from, to);
        int groups = Math.ceilDiv(row, code.lanes());
        boolean alive = true;
        for (int next = from; next < to && alive; ) {
            int first = next / groups;
            int start = next - first * groups;
            int rows = start == 0 ? Math.max(1, (to - next) / groups) : 1;
            int count = Math.min(to - next, groups - start);
            words[words.length - 2] = (long) start * code.lanes();
            words[words.length - 1] = Math.min(row, (start + count) * code.lanes());
            alive = runner.run(block, first, first + rows);
            next += rows * count;
        }
        return alive;
    }

    /** Runs a strip of a loop. */
    void call(long[] results) {
        runner.call(results, code.results());
    }

    void close() {
        try {
            if (owner == null) SPARE.addFirst(memory);
            else owner.close();
        } finally {
            // The code has only the address of its tables.
            Reference.reachabilityFence(lanes);
        }
    }
}
