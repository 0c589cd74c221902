package dev.merapi.internal.primitive.hash;

import dev.merapi.internal.kernel.ElementType;
import dev.merapi.internal.kernel.Pointer;
import dev.merapi.internal.primitive.Pair;
import dev.merapi.internal.primitive.Source;
import dev.merapi.internal.primitive.portable.Passes;
import dev.merapi.internal.runtime.operation.Workspace;
import dev.merapi.kernel.DeviceBiFunction;
import org.jspecify.annotations.Nullable;

/**
 * How a processor's cores go over the rows. Each has a {@link CoreTable}.
 *
 * @param count of cores
 * @param capacity of a table
 * @param pitch the bytes from one table to the next
 */
@SuppressWarnings("serial") // lambdas are serializable only so that the compiler can find their code
record CorePlan(long count, Pointer<Byte> tables, long capacity, long pitch) implements Groupers {
    /** The cores' numbers as threads lie so far apart, which keeps their {@link Boxes} off each other's cache lines. */
    static final int THREAD_PITCH = 16;

    private static final int CACHE_LINES = 128;
    private static final int LEAST_SLOTS = 16;

    /** Tables for a partition are this much smaller than the largest, so that they stay in a core's own cache. */
    private static final int PARTITION_DIVISOR = 8;

    /** @param draftSlots the capacity of the table for all rows */
    static CorePlan of(Workspace work, HashTuning tuning, Slots.Form form, long rows, long draftSlots) {
        long cores = Math.clamp(rows / HashTuning.LEAST_CHUNK, 1, work.device().units());
        long wanted = 2 * Math.min(draftSlots, Math.ceilDiv(rows, cores));
        long capacity = Math.clamp(wanted, LEAST_SLOTS, tuning.localBytes() / form.slotBytes());
        long pitch = Math.ceilDiv(form.bytesFor(capacity), CACHE_LINES) * CACHE_LINES;
        return new CorePlan(cores, work.scratch(ElementType.BYTE, pitch * cores), capacity, pitch);
    }

    @Override
    public long threads() {
        return count * THREAD_PITCH;
    }

    @Override
    public boolean hold(long keys) {
        return keys < capacity * 2 / 5;
    }

    @Override
    public <K, V> void group(Workspace work, Grouping<K, V> job) {
        group(work, job, (_, entry) -> entry);
    }

    /** @param kept from a core's number and a row: that row, or null if it has gone elsewhere */
    <K, V> void group(Workspace work, Grouping<K, V> job, DeviceBiFunction<Integer, Pair<K, V>, @Nullable Pair<K, V>> kept) {
        long rows = job.to() - job.from();
        Passes.of(work).run(new Passes.Chunks(rows, Math.ceilDiv(rows, count)), (core, begin, end) -> {
            CoreTable<K, V> table = new CoreTable<>(job, this, core, 1);
            Source<Pair<K, V>> own = row -> {
                Pair<K, V> entry = job.rows().get(row);
                return entry == null ? null : kept.apply((int) core, entry);
            };
            if (table.addAll(own, job.from() + begin, job.from() + end, table.room()) >= 0) table.empty();
        });
    }

    @Override
    public <K, V> boolean groupInPartitions(Workspace work, Grouping<K, V> job, ElementType<Pair<K, V>> type, long keys, long batch) {
        CorePlan small = new CorePlan(count, tables, Math.max(LEAST_SLOTS, capacity / Integer.getInteger("PD", PARTITION_DIVISOR)), pitch);
        CorePartitions<K, V> partitions = CorePartitions.of(work, small, type, keys, batch);
        if (partitions == null) return false;
        for (long first = 0; first < job.to(); first += batch) partitions.group(work, job.batch(first, batch));
        return true;
    }
}
