package dev.merapi.internal.primitive.hash;

import dev.merapi.internal.kernel.BlockShape;
import dev.merapi.internal.primitive.Pair;
import dev.merapi.internal.primitive.Source;
import dev.merapi.internal.primitive.Tile;
import dev.merapi.internal.primitive.tuned.tile.Threads;
import dev.merapi.internal.runtime.operation.Workspace;
import dev.merapi.kernel.KernelBody;
import dev.merapi.kernel.KernelThread;

/** Groups on a GPU. Each block takes its rows through a {@link BlockTable}, in rounds of a few tiles. */
record BlockGrouping<K, V>(Grouping<K, V> job, BlockPlan plan) implements KernelBody {
    void launch(Workspace work) {
        int threads = plan.code().threads();
        long bytes = job.local().bytesFor(plan.capacity())
                + (plan.capacity() + 1L + threads) * job.merge().boxBytes();
        work.launch(plan.blocks(), new BlockShape(threads, Integer.getInteger("MB", 0)), (int) bytes, this);
    }

    @Override
    public void run(KernelThread thread) {
        BlockPlan.Code code = plan.code();
        BlockTable<K, V> table = new BlockTable<>(job, plan, thread);
        long wholeTiles = job.count() / code.tileSize();
        long rest = wholeTiles * code.tileSize();
        for (long row = rest + thread.globalIndex(); row < job.count(); row += thread.globalSize())
            table.add(job.rows().get(row), row);
        long next = Threads.block();
        int tiles = 1;
        do {
            for (int i = 0; i < tiles && next < wholeTiles; i++, next += Threads.blocks()) {
                long first = next * code.tileSize() + (long) Threads.index() * code.width();
                Tile tile = new Tile(first, code.rows(), code.width(), (long) code.threads() * code.width());
                Source<Pair<K, V>> entries = job.rows().stage(tile);
                for (int slot = 0; slot < tile.slots(); slot++) table.add(entries.get(slot), tile.indexOf(slot));
            }
            if (!table.endRound(tiles * code.tileSize(), next >= wholeTiles)) return;
            tiles = code.tilesPerRound();
        } while (next < wholeTiles);
    }
}
