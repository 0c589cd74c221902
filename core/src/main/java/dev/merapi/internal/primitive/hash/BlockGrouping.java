package dev.merapi.internal.primitive.hash;

import dev.merapi.internal.driver.DeviceInfo;
import dev.merapi.internal.kernel.BlockShape;
import dev.merapi.internal.kernel.ElementType;
import dev.merapi.internal.kernel.Intrinsics;
import dev.merapi.internal.kernel.Pointer;
import dev.merapi.internal.kernel.Specialized;
import dev.merapi.internal.primitive.Pair;
import dev.merapi.internal.primitive.Source;
import dev.merapi.internal.primitive.Tile;
import dev.merapi.internal.primitive.tuned.tile.Threads;
import dev.merapi.internal.runtime.operation.Workspace;
import dev.merapi.kernel.KernelBody;
import dev.merapi.kernel.KernelThread;
import org.jspecify.annotations.Nullable;

/**
 * Groups on a GPU. Each block merges its rows in a table in shared memory, and sends those that find no place there
 * straight to the draft. It works in rounds. After one in which many rows missed, it empties its table, so that frequent
 * keys get a place wherever they start. After one with few keys, each key gets a slot for each of several threads.
 */
record BlockGrouping<K, V>(Grouping<K, V> job, Plan plan) implements KernelBody {
    /** The step of a probe, which leaps over the copies of a key. */
    private static final int STEP = 33;

    /** The block's counters: the rows that missed, the slots that were taken, and whether the draft is too small. */
    private static final int MISSED = 0;

    private static final int TAKEN = 1;
    private static final int GIVEN_UP = 2;
    private static final int COUNTERS = 3;

    /** @param slotsLog the binary logarithm of the capacity of a block's table */
    record Plan(int threads, int blocksPerUnit, int rows, int width, int slotsLog, int probes, int tilesPerRound)
            implements Specialized {
        private static final int LEAST_SLOTS_LOG = 2;
        private static final int VECTOR_BYTES = 16;

        static Plan of(HashTuning tuning, Source<?> rows, Keys<?> keys, Merge<?> merge, Slots.Form local) {
            int boxBytes = merge.isBoxed() ? merge.type().bytes() : 0;
            int threads = Math.min(
                    tuning.threads(), Integer.highestOneBit(Math.max(1, tuning.localBytes() / 3 / (boxBytes + 1))));
            int slots = (tuning.localBytes() - threads * boxBytes) / (local.slotBytes() + boxBytes) - Slots.EXTRA;
            int held = Math.max(rows.heldBytes(), local.slotBytes());
            int perThread = keys instanceof RowKeys
                    ? 1
                    : Integer.highestOneBit(Math.clamp(HashTuning.THREAD_BYTES / held, 1, 8));
            int width = Integer.highestOneBit(Math.clamp(VECTOR_BYTES / Math.max(1, rows.stagedBytes()), 1, perThread));
            return new Plan(
                    threads,
                    tuning.blocksPerUnit(),
                    perThread / width,
                    width,
                    Math.max(LEAST_SLOTS_LOG, Integer.SIZE - 1 - Integer.numberOfLeadingZeros(Math.max(1, slots))),
                    keys instanceof RowKeys ? 2 : HashTuning.LOCAL_PROBES,
                    tuning.tilesPerRound());
        }

        int tileSize() {
            return threads * rows * width;
        }

        int capacity() {
            return 1 << slotsLog;
        }

        long blocks(DeviceInfo device, long count) {
            return Math.min(Math.ceilDiv(count, tileSize()), (long) device.units() * blocksPerUnit);
        }
    }

    void launch(Workspace work) {
        long bytes = job.local().bytesFor(plan.capacity())
                + job.merge().boxesFor(plan.capacity(), plan.threads) * job.merge().type().bytes();
        work.launch(plan.blocks(work.device(), job.count()), new BlockShape(plan.threads, Integer.getInteger("MB", 0)), (int) bytes, this);
    }

    @Override
    public void run(KernelThread thread) {
        Worker<K, V> worker = new Worker<>(job, plan, thread);
        long wholeTiles = job.count() / plan.tileSize();
        long rest = wholeTiles * plan.tileSize();
        for (long row = rest + thread.globalIndex(); row < job.count(); row += thread.globalSize())
            worker.add(job.rows().get(row), row);
        long tile = Threads.block();
        int tiles = 1;
        do {
            for (int i = 0; i < tiles && tile < wholeTiles; i++, tile += Threads.blocks()) {
                long first = tile * plan.tileSize() + (long) Threads.index() * plan.width;
                worker.add(new Tile(first, plan.rows, plan.width, (long) plan.threads * plan.width));
            }
            if (!worker.endRound(tiles * plan.tileSize(), tile >= wholeTiles)) return;
            tiles = plan.tilesPerRound;
        } while (tile < wholeTiles);
    }

    /** One thread. */
    private static final class Worker<K, V> {
        private final Grouping<K, V> job;
        private final Plan plan;
        private final Slots slots;
        private final Cells<V> cells;
        private final Cells<V> target;
        private final Pointer<Integer> counters;

        /** Which of a key's slots this thread uses. */
        private int copy;

        private boolean hasCopies;
        private boolean gaveUp;
        private int missed;
        private int missedBefore;
        private int takenBefore;

        Worker(Grouping<K, V> job, Plan plan, KernelThread thread) {
            this.job = job;
            this.plan = plan;
            Merge<V> merge = job.merge();
            this.slots = new Slots(Pointer.of(thread.dynamicShared(byte.class)), plan.capacity(), job.local());
            long slotBytes = (plan.capacity() + Slots.EXTRA) * (long) job.local().slotBytes();
            Pointer<V> boxes = slots.memory().plus(slotBytes).as(merge.type());
            this.cells = merge.cells(slots, boxes, Threads.index());
            this.target = job.cells(thread.globalIndex());
            this.counters = Threads.shared(ElementType.INT, COUNTERS);
            for (int slot = Threads.index(); slot <= plan.capacity(); slot += plan.threads) {
                job.draft().keys().clear(slots, slot);
                cells.clear(slot);
            }
            for (int i = Threads.index(); i < COUNTERS; i += plan.threads) counters.setUnchecked(i, 0);
            Intrinsics.barrier();
        }

        void add(Tile tile) {
            Source<Pair<K, V>> entries = job.rows().stage(tile);
            for (int slot = 0; slot < tile.slots(); slot++) add(entries.get(slot), tile.indexOf(slot));
        }

        void add(@Nullable Pair<K, V> entry, long row) {
            if (entry == null) return;
            Keys.Sought key = job.draft().keys().seek(entry.key(), row);
            int home = (int) (key.hash(job.draft().seed()) >>> (Long.SIZE - plan.slotsLog));
            Stop stop = probe(key, key.isApart() ? plan.capacity() : (home + copy) & (plan.capacity() - 1), plan.probes);
            int verdict = stop.verdict;
            if (verdict == Keys.FREE) {
                verdict = key.claim(slots, stop.slot);
                if (verdict == Keys.FREE) Threads.add(counters, TAKEN, 1);
            }
            if (verdict != Keys.OTHER) {
                cells.add(stop.slot, verdict == Keys.FREE, entry.value());
                return;
            }
            missed++;
            if (!gaveUp) gaveUp = !job.draft().add(key, target, entry.value());
        }

        private record Stop(int slot, int verdict) {}

        /** It is written out, since a loop of atomic loads would have to look for faults. */
        private Stop probe(Keys.Sought key, int slot, int probes) {
            int verdict = key.look(slots, slot);
            if (probes == 1 || verdict != Keys.OTHER) return new Stop(slot, verdict);
            return probe(key, (slot + STEP) & (plan.capacity() - 1), probes - 1);
        }

        /** Gives false, in all threads, if the draft is too small. */
        boolean endRound(int rows, boolean last) {
            if (missed != 0) Threads.add(counters, MISSED, missed);
            missed = 0;
            if (Threads.index() == 0 && job.draft().isTooSmall()) counters.setUnchecked(GIVEN_UP, 1);
            Intrinsics.barrier();
            if (counters.getUnchecked(GIVEN_UP) != 0) return false;
            int misses = counters.getUnchecked(MISSED) - missedBefore;
            int taken = counters.getUnchecked(TAKEN) - takenBefore;
            missedBefore += misses;
            if (last || misses > rows / 8) {
                for (int slot = Threads.index(); slot <= plan.capacity() && !gaveUp; slot += plan.threads)
                    gaveUp = !job.move(slots, cells, slot, target);
                takenBefore += taken;
                copy = 0;
                hasCopies = false;
            } else if (!hasCopies && taken > 0) {
                int copies = Integer.highestOneBit(Math.min(HashTuning.COPIES, plan.capacity() / 8 / taken) | 1);
                copy = Threads.index() & (copies - 1);
                hasCopies = true;
            }
            Intrinsics.barrier();
            return true;
        }
    }
}
