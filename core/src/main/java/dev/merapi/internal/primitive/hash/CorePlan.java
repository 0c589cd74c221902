package dev.merapi.internal.primitive.hash;

import dev.merapi.internal.kernel.ElementType;
import dev.merapi.internal.kernel.Pointer;
import dev.merapi.internal.primitive.Pair;
import dev.merapi.internal.primitive.Source;
import dev.merapi.internal.primitive.portable.Passes;
import dev.merapi.internal.runtime.operation.Workspace;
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
    public long keysEach() {
        return small().capacity * 10 / Integer.getInteger("KE", 40);
    }

    private CorePlan small() {
        return new CorePlan(count, tables, Math.max(LEAST_SLOTS, capacity / Integer.getInteger("PD", PARTITION_DIVISOR)), pitch);
    }

    @Override
    public <K, V> void group(Workspace work, Grouping<K, V> job) {
        long rows = job.to() - job.from();
        CorePlan plan = job.spill() == null ? this : small();
        Passes.of(work).run(new Passes.Chunks(rows, Math.ceilDiv(rows, count)), (core, begin, end) -> {
            CoreTable<K, V> table = new CoreTable<>(job, plan, core, 1);
            Source<Pair<K, V>> kept = row -> unlessSpilled(job, (int) core, job.rows().get(row));
            if (table.addAll(kept, job.from() + begin, job.from() + end, table.room()) >= 0) table.empty();
        });
    }

    private static <K, V> @Nullable Pair<K, V> unlessSpilled(Grouping<K, V> job, int core, @Nullable Pair<K, V> entry) {
        Spill<K, V> spill = job.spill();
        if (spill == null || entry == null) return entry;
        int partition = spill.partitionOf(job.hashOf(entry));
        int number = spill.countsOf(core).getUnchecked(partition);
        spill.countsOf(core).setUnchecked(partition, number + 1);
        return spill.put(partition, core, number, entry) ? null : entry;
    }

    @Override
    public <K, V> void gather(Workspace work, Grouping<K, V> job, Spill<K, V> spill) {
        CorePlan plan = small();
        Passes.of(work).run(new Passes.Chunks(count, 1), (core, _, _) -> {
            CoreTable<K, V> table = new CoreTable<>(job, plan, core, spill.partitions());
            for (int partition = (int) core; partition < spill.partitions(); partition += spill.owners()) {
                long room = table.room();
                for (int owner = 0; owner < spill.owners() && room >= 0; owner++) {
                    long start = spill.start(partition, owner);
                    room = table.addAll(spill.entries(), start, start + spill.size(partition, owner), room);
                }
                if (room < 0 || !table.empty()) return;
            }
        });
    }
}
