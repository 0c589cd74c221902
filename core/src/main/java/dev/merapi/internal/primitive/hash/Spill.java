package dev.merapi.internal.primitive.hash;

import dev.merapi.internal.kernel.ElementType;
import dev.merapi.internal.kernel.Pointer;
import dev.merapi.internal.primitive.Pair;
import dev.merapi.internal.primitive.Stored;
import dev.merapi.internal.runtime.operation.Workspace;
import org.jspecify.annotations.Nullable;

/**
 * A batch of rows, sorted by their hashes into partitions whose keys fit the table of one block or core. Each of these
 * <em>owners</em> fills a segment of its own in every partition, and keeps the rows for which that has no room.
 *
 * @param counts by owner and then by partition: how many rows were meant for a segment, which may be more than it has
 * @param room of a segment
 * @param batch the most rows at a time
 */
record Spill<K, V>(Stored<Pair<K, V>> entries, Pointer<Integer> counts, int partitions, int owners, int room, long batch) {
    /** A batch is a multiple of this, so that its tiles are aligned. */
    private static final int BATCH_UNIT = 64;

    private static final int SPARE_ROWS = 8;
    private static final int MEMORY_DIVISOR = 32;

    /** On the host. Null where it would not pay. Its size follows the number of keys, and not that of rows. */
    static <K, V> @Nullable Spill<K, V> of(
            Workspace work, HashTuning tuning, Groupers groupers, ElementType<Pair<K, V>> type, long count, long keys) {
        long owners = groupers.count();
        long partitions = Math.ceilDiv(keys, groupers.keysEach() * owners) * owners;
        if (partitions > Integer.getInteger("MP", HashTuning.MOST_PARTITIONS)) return null;
        long wanted = Math.max(tuning.spilledBytes() / type.bytes(), keys * Integer.getInteger("RK", HashTuning.SPILLED_ROWS_PER_KEY));
        long most = Math.min(wanted, work.device().totalBytes() / MEMORY_DIVISOR / type.bytes());
        long batch = Math.ceilDiv(Math.ceilDiv(count, Math.ceilDiv(count, most)), BATCH_UNIT) * BATCH_UNIT;
        long mean = batch / owners / partitions;
        if (mean < SPARE_ROWS || batch / owners >= Integer.MAX_VALUE / 2) return null;
        if (Boolean.getBoolean("say")) System.out.println("spill P="+partitions+" batch="+batch+" mean="+mean+" keys="+keys);
        int room = (int) (mean + mean / 4 + SPARE_ROWS);
        return new Spill<>(
                Stored.scratch(work, type, partitions * owners * room),
                work.scratch(ElementType.INT, partitions * owners),
                (int) partitions,
                (int) owners,
                room,
                batch);
    }

    int partitionOf(long hash) {
        return (int) Slots.scale(hash, partitions);
    }

    Pointer<Integer> countsOf(int owner) {
        return counts.plus((long) owner * partitions);
    }

    /** Stores a segment's row of a number, and gives false if there is no room for that. */
    boolean put(int partition, int owner, int number, Pair<K, V> entry) {
        if (number < room) entries.putUnchecked(start(partition, owner) + number, entry);
        return number < room;
    }

    long start(int partition, int owner) {
        return (long) (partition * owners + owner) * room;
    }

    int size(int partition, int owner) {
        return Math.min(room, countsOf(owner).getUnchecked(partition));
    }
}
