package dev.merapi.internal.primitive.hash;

import dev.merapi.internal.kernel.ElementType;
import dev.merapi.internal.kernel.Pointer;
import dev.merapi.internal.primitive.Pair;
import dev.merapi.internal.primitive.Source;
import dev.merapi.internal.primitive.Tile;
import dev.merapi.internal.primitive.tuned.tile.Threads;
import dev.merapi.kernel.KernelBody;
import dev.merapi.kernel.KernelThread;
import org.jspecify.annotations.Nullable;

/** Groups on a GPU. Each block takes its rows to the spill or through a {@link BlockTable}, in rounds of a few tiles. */
record BlockGrouping<K, V>(Grouping<K, V> job, BlockPlan plan) implements KernelBody {
    @Override
    public void run(KernelThread thread) {
        BlockPlan.Code code = plan.code();
        Pointer<Integer> counts = Pointer.of(thread.dynamicShared(byte.class)).plus(plan.tableBytes(job)).as(ElementType.INT);
        Spill<K, V> spill = job.spill();
        for (int i = Threads.index(); spill != null && i < spill.partitions(); i += code.threads()) counts.setUnchecked(i, 0);
        BlockTable<K, V> table = new BlockTable<>(job, plan, 1, thread);
        long wholeTiles = (job.to() - job.from()) / code.tileSize();
        long rest = job.from() + wholeTiles * code.tileSize();
        for (long row = rest + thread.globalIndex(); row < job.to(); row += thread.globalSize())
            add(table, counts, job.rows().get(row), row);
        long next = Threads.block();
        int tiles = 1;
        do {
            for (int i = 0; i < tiles && next < wholeTiles; i++, next += Threads.blocks()) {
                long first = job.from() + next * code.tileSize() + (long) Threads.index() * code.width();
                Tile tile = new Tile(first, code.rows(), code.width(), (long) code.threads() * code.width());
                Source<Pair<K, V>> entries = job.rows().stage(tile);
                for (int slot = 0; slot < tile.slots(); slot++) add(table, counts, entries.get(slot), tile.indexOf(slot));
            }
            if (!table.endRound(tiles * code.tileSize(), next >= wholeTiles)) return;
            tiles = code.tilesPerRound();
        } while (next < wholeTiles);
        for (int i = Threads.index(); spill != null && i < spill.partitions(); i += code.threads())
            spill.countsOf(Threads.block()).setUnchecked(i, counts.getUnchecked(i));
    }

    private void add(BlockTable<K, V> table, Pointer<Integer> counts, @Nullable Pair<K, V> entry, long row) {
        if (entry == null) return;
        Spill<K, V> spill = job.spill();
        if (spill != null) {
            int partition = spill.partitionOf(job.hashOf(entry));
            if (spill.put(partition, Threads.block(), Threads.add(counts, partition, 1), entry)) return;
        }
        table.add(entry, row);
    }
}
