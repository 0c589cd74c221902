package dev.merapi.internal.primitive.hash;

import dev.merapi.internal.driver.DeviceInfo;
import dev.merapi.internal.kernel.Specialized;
import dev.merapi.internal.primitive.Source;

/**
 * How the blocks of a {@link BlockGrouping} go over the rows, and how large their tables are.
 *
 * @param capacity of a block's table
 */
record BlockPlan(Code code, long blocks, int capacity) {
    private static final int VECTOR_BYTES = 16;
    private static final int MOST_ROWS = 8;

    /** A key with an {@code equals} of its own makes each probe long. */
    private static final int ROW_KEY_PROBES = 2;

    /** The slots of a table for each that a probe may need beyond the last home. */
    private static final int SLOTS_PER_SPARE = 4;

    /**
     * What is part of the kernel.
     *
     * @param probes the most slots that a row tries
     * @param copies the most slots that one key has, which lie side by side
     */
    record Code(int threads, int rows, int width, int probes, int copies, int tilesPerRound) implements Specialized {
        int tileSize() {
            return threads * rows * width;
        }

        /** A probe leaps over the copies of a key. */
        int step() {
            return copies + 1;
        }
    }

    /** @param crowded whether there are far more keys than a block can hold, so that its table is only for frequent ones */
    static BlockPlan of(
            DeviceInfo device,
            HashTuning tuning,
            Source<?> rows,
            long count,
            Keys<?> keys,
            int boxBytes,
            int slotBytes,
            boolean crowded) {
        int threads = Math.min(tuning.threads(), Integer.highestOneBit(tuning.localBytes() / 3 / (boxBytes + 1) | 1));
        int held = Math.max(rows.heldBytes(), slotBytes + boxBytes);
        int perThread = keys instanceof RowKeys
                ? 1
                : Integer.highestOneBit(Math.clamp(HashTuning.threadBytes() / held, 1, MOST_ROWS));
        int width = Integer.highestOneBit(Math.clamp(VECTOR_BYTES / Math.max(1, rows.stagedBytes()), 1, perThread));
        int most = (tuning.localBytes() - threads * boxBytes) / (slotBytes + boxBytes) - 2;
        most = Math.clamp(most, 2 * SLOTS_PER_SPARE, Long.SIZE * threads - 1);
        int least = Math.max(2 * SLOTS_PER_SPARE, most / HashTuning.crowdedDivisor());
        int spare = least / SLOTS_PER_SPARE;
        int probes = Math.min(keys instanceof RowKeys ? ROW_KEY_PROBES : HashTuning.localProbes(), spare / 2);
        int copies = Integer.highestOneBit(Math.min(HashTuning.copies(), spare / probes - 1));
        Code code = new Code(threads, perThread / width, width, probes, copies, tuning.tilesPerRound());
        long blocks = Math.min(Math.ceilDiv(count, code.tileSize()), (long) device.units() * tuning.blocksPerUnit());
        return new BlockPlan(code, blocks, crowded ? least : most);
    }

    long threads() {
        return blocks * code.threads;
    }

    /** How many slots a probe may start from, if it is never to pass the table's end. */
    int homes() {
        return capacity - code.probes * code.step();
    }
}
