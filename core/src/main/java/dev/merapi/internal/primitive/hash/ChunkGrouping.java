package dev.merapi.internal.primitive.hash;

import dev.merapi.internal.kernel.ElementType;
import dev.merapi.internal.kernel.Pointer;
import dev.merapi.internal.primitive.Pair;
import dev.merapi.internal.primitive.portable.Passes;
import dev.merapi.internal.runtime.operation.Workspace;

/**
 * Groups on a processor. Each core merges its rows in a table of its own, with no atomics, and empties that into the draft
 * when it is half full. Both tables order keys by the same hash, so it then goes through the draft from front to back.
 */
record ChunkGrouping<K, V>(Grouping<K, V> job, Pointer<Byte> tables, long capacity, long pitch) implements Passes.Body {
    private static final int CACHE_LINES = 128;

    static <K, V> void launch(Workspace work, HashTuning tuning, Grouping<K, V> job) {
        Passes.Chunks chunks = new Passes.Chunks(
                job.count(),
                Math.max(
                        HashTuning.LEAST_CHUNK,
                        Math.ceilDiv(job.count(), work.device().units())));
        long wanted = 2 * Math.min(job.draft().slots().capacity(), chunks.length());
        long capacity = Math.clamp(wanted, 16, tuning.localBytes() / job.local().slotBytes());
        long pitch = Math.ceilDiv(job.local().bytesFor(capacity), CACHE_LINES) * CACHE_LINES;
        Pointer<Byte> tables = work.scratch(ElementType.BYTE, pitch * chunks.count());
        work.zero(tables, tables.length());
        Passes.of(work).run(chunks, new ChunkGrouping<>(job, tables, capacity, pitch));
    }

    @Override
    public void run(long chunk, long begin, long end) {
        Slots slots = new Slots(tables.plus(chunk * pitch), capacity, job.local());
        Cells<V> cells =
                new Cells.Plain<>(slots, job.merge().type(), job.merge().op());
        Cells<V> target = job.cells(chunk);
        long room = capacity / 2;
        for (long next = begin; next < end; ) {
            long stop = Math.min(end, next + room);
            room -= add(slots, cells, next, stop);
            next = stop;
            if (room > capacity / 16 && next < end) continue;
            long failures = 0;
            for (long slot = 0; slot < Passes.bounded(slots.count()); slot++) {
                if (failures == 0 && !job.move(slots, cells, slot, target)) failures++;
            }
            if (job.draft().isTooSmall()) return;
            room = capacity / 2;
        }
    }

    /** Gives the number of new keys. */
    private long add(Slots slots, Cells<V> cells, long begin, long end) {
        long added = 0;
        for (long row = Passes.bounded(begin); row < Passes.bounded(end); row++) {
            Pair<K, V> entry = job.rows().get(row);
            if (entry == null) continue;
            Keys.Sought key = job.draft().keys().seek(entry.key(), row);
            long slot = slots.start(key, key.hash(job.draft().seed()));
            int verdict;
            while ((verdict = key.claim(slots, slot)) == Keys.OTHER) slot = slots.after(slot);
            cells.add(slot, verdict == Keys.FREE, entry.value());
            if (verdict == Keys.FREE) added++;
        }
        return added;
    }
}
