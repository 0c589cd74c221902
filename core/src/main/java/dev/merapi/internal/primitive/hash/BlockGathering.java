package dev.merapi.internal.primitive.hash;

import dev.merapi.internal.primitive.Pair;
import dev.merapi.internal.primitive.tuned.tile.Threads;
import dev.merapi.kernel.KernelBody;
import dev.merapi.kernel.KernelThread;

/** Groups spilled rows on a GPU. A block takes a partition at a time, and a team of its threads a segment. */
record BlockGathering<K, V>(Grouping<K, V> job, Spill<K, V> spill, BlockPlan plan) implements KernelBody {
    private static final int TEAM = 32;

    @Override
    public void run(KernelThread thread) {
        BlockTable<K, V> table = new BlockTable<>(job, plan, spill.partitions(), thread);
        int team = Math.min(TEAM, plan.code().threads());
        int teams = plan.code().threads() / team;
        int lane = Threads.index() % team;
        for (int partition = Threads.block(); partition < spill.partitions(); partition += Threads.blocks()) {
            for (int owner = Threads.index() / team; owner < spill.owners(); owner += teams) {
                long start = spill.start(partition, owner);
                int size = spill.size(partition, owner);
                for (int i = lane; i < size; i += 2 * team) {
                    // Both loads are under way before the first row is used.
                    Pair<K, V> first = spill.entries().get(start + i);
                    Pair<K, V> second = spill.entries().get(start + Math.min(i + team, size - 1));
                    table.add(first, 0);
                    if (i + team < size) table.add(second, 0);
                }
            }
            if (!table.endRound(Integer.MAX_VALUE, true)) return;
        }
    }
}
