package dev.merapi.internal.primitive.hash;

import dev.merapi.internal.kernel.Intrinsics;
import dev.merapi.internal.primitive.Pair;
import dev.merapi.internal.primitive.tuned.tile.Threads;
import dev.merapi.kernel.KernelBody;
import dev.merapi.kernel.KernelThread;

/** Groups {@link TilePartitions}. A block takes a partition at a time, and a team of its threads a run. */
record BlockGathering<K, V>(Grouping<K, V> job, BlockPlan plan, TilePartitions<K, V> partitions) implements KernelBody {
    @Override
    public void run(KernelThread thread) {
        BlockTable<K, V> table = new BlockTable<>(job, plan, partitions.count(), thread);
        // Blocks that gave up have left their tiles unwritten.
        if (!table.endRound(0, false)) return;
        int tiles = (int) ((job.to() - job.from()) / partitions.code().tileSize());
        int team = (partitions.longest() + TilePartitions.ROWS_PER_READER - 1) / TilePartitions.ROWS_PER_READER;
        int teams = plan.code().threads() / team;
        int lane = Threads.index() % team;
        int first = Threads.index() < teams * team ? Threads.index() / team : tiles;
        for (int partition = Threads.block(); partition < partitions.count(); partition += Threads.blocks()) {
            int run = runOf(first, tiles, partition);
            int next = runOf(first + teams, tiles, partition);
            for (int done = 0; done < tiles; done += teams) {
                int tile = first + done;
                int later = runOf(tile + 2 * teams, tiles, partition);
                int ahead = lane * TilePartitions.ROWS_PER_READER;
                if (ahead < TilePartitions.high(next))
                    Intrinsics.prefetch(partitions.entries().pointer().addressOf(indexOf(tile + teams, next, ahead)));
                add(table, tile, run, lane, team, TilePartitions.ROWS_PER_READER);
                run = next;
                next = later;
            }
            if (!table.endRound(Integer.MAX_VALUE, true)) return;
        }
    }

    private int runOf(int tile, int tiles, int partition) {
        return tile < tiles ? partitions.runsOf(tile).getUnchecked(partition) : 0;
    }

    /** After a fault, a run may be any number, so a spare tile follows the last. */
    private int indexOf(int tile, int run, int row) {
        int tileSize = partitions.code().tileSize();
        return tile * tileSize + Math.min(TilePartitions.low(run), tileSize - 1) + row;
    }

    /** It recurses so that all loads are under way before the first row is used. */
    private void add(BlockTable<K, V> table, int tile, int run, int row, int step, int rows) {
        Pair<K, V> entry = row < TilePartitions.high(run) ? partitions.entries().get(indexOf(tile, run, row)) : null;
        if (rows > 1) add(table, tile, run, row + step, step, rows - 1);
        table.addTogether(entry, 0);
    }
}
