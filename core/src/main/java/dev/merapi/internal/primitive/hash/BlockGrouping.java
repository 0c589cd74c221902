package dev.merapi.internal.primitive.hash;

import dev.merapi.internal.kernel.Pointer;
import dev.merapi.internal.primitive.Pair;
import dev.merapi.internal.primitive.Source;
import dev.merapi.internal.primitive.Tile;
import dev.merapi.internal.primitive.tuned.tile.Threads;
import dev.merapi.kernel.KernelBody;
import dev.merapi.kernel.KernelThread;
import org.jspecify.annotations.Nullable;

/**
 * Groups on a GPU. Each block takes its rows through a {@link BlockTable}, in rounds of a few tiles. The first rounds are
 * shorter, so that it soon learns how many keys there are.
 *
 * @param partitions if there are any, the table gets only the rows that do not go there
 */
record BlockGrouping<K, V>(
        Grouping<K, V> job, BlockPlan plan, @Nullable TilePartitions<K, V> partitions) implements KernelBody {
    @Override
    public void run(KernelThread thread) {
        BlockPlan.Code code = plan.code();
        TileSorter<K, V> sorter = partitions == null
                ? null
                : new TileSorter<>(
                        job,
                        partitions,
                        Pointer.of(thread.dynamicShared(byte.class)).plus(plan.tableBytes(job)));
        BlockTable<K, V> table = new BlockTable<>(job, plan, 1, thread);
        long wholeTiles = (job.to() - job.from()) / code.tileSize();
        long rest = job.from() + wholeTiles * code.tileSize();
        for (long row = rest + thread.globalIndex(); row < job.to(); row += thread.globalSize())
            table.add(job.rows().get(row), row);
        long next = Threads.block();
        int done = 0;
        do {
            int tiles = Threads.clamp(done - 1, code.tilesPerRound() - 1) + 1;
            for (int i = 0; i < tiles && next < wholeTiles; i++, next += Threads.blocks()) {
                long first = job.from() + next * code.tileSize() + (long) Threads.index() * code.width();
                long ahead = (long) Threads.blocks() * code.tileSize();
                Tile tile = new Tile(first, code.rows(), code.width(), (long) code.threads() * code.width(), ahead, 0);
                Source<Pair<K, V>> entries = job.rows().stage(tile);
                if (sorter != null) sorter.sort(next, entries, table);
                else
                    for (int slot = 0; slot < tile.slots(); slot++)
                        table.addTogether(entries.get(slot), tile.indexOf(slot));
            }
            if (!table.endRound(tiles * code.tileSize(), next >= wholeTiles)) return;
            done = Math.min(done + tiles, code.tilesPerRound());
        } while (next < wholeTiles);
    }
}
