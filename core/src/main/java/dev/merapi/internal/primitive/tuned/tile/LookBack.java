package dev.merapi.internal.primitive.tuned.tile;

import dev.merapi.internal.kernel.Intrinsics;
import dev.merapi.internal.kernel.Pointer;
import dev.merapi.internal.kernel.Specialized;
import dev.merapi.internal.primitive.Scheduling;
import dev.merapi.internal.runtime.operation.Workspace;
import org.jspecify.annotations.Nullable;

/**
 * Tells each block of a single pass the combined totals of all blocks before it. The blocks are the leaves of a fixed
 * tree. Each posts its own total at once, and the last block under a node posts the node's. A block then needs the
 * earlier siblings of its ancestors, and a warp gathers those of one level. So, unlike in the look-back of Merrill and
 * Garland, the order of combining does not depend on which blocks have finished, and rounding grows only with the depth.
 *
 * @param tree the shape of the tree, whose nodes lie in the ledger level after level
 */
public record LookBack<T>(
        Combiner<T> combiner,
        Turnstile turnstile,
        Ledger<T> ledger,
        Tree tree,
        @Nullable T initial) {
    /** A node has {@code 2^shift} children, and so at most one for each lane. */
    record Tree(int shift) implements Specialized {
        int mask() {
            return (1 << shift) - 1;
        }

        int mostLevels() {
            return (Integer.SIZE - 1 + shift - 1) / shift;
        }
    }

    /** A block's number, and its shared memory: a value for each warp, and one for each level. */
    public record Room<T>(int block, Scheduling scheduling, Pointer<T> warps, Pointer<T> levels) {
        public boolean isLast() {
            return block == Threads.blocks() - 1;
        }
    }

    public static <T> LookBack<T> open(Workspace work, long blocks, Combiner<T> combiner, @Nullable T initial) {
        Tree tree = Tuning.tree(work.device());
        return new LookBack<>(
                combiner,
                Turnstile.open(work),
                Ledger.open(work, combiner.type(), blocks + blocks / tree.mask()),
                tree,
                initial);
    }

    /** In a kernel: what {@link #before} needs. The whole block calls it, and takes the tile of its number. */
    public Room<T> enter(Geometry geometry) {
        return new Room<>(
                turnstile.pass(),
                geometry.scheduling(),
                Threads.shared(combiner.type(), geometry.warps()),
                Threads.shared(combiner.type(), tree.mostLevels()));
    }

    /**
     * All that comes before this thread's warp, combined. The whole block calls it.
     *
     * @param total the warp's own total, which the first {@code liveWarps} have
     */
    @Nullable
    public T before(Room<T> room, @Nullable T total, int liveWarps) {
        int warp = Threads.warp();
        if (Intrinsics.lane() == 0 && total != null) room.warps.setUnchecked(warp, total);
        Intrinsics.barrier();
        T own = room.scheduling.joins(warp == 0) ? postBlock(room, liveWarps) : null;
        gatherLevels(room, own);
        Intrinsics.barrier();
        T before = null;
        int first = 0;
        boolean closes = Threads.index() == 0;
        for (int level = 0, node = room.block; node != 0; level++, node >>>= tree.shift) {
            if ((node & tree.mask()) != 0) before = combiner.join(room.levels.getUnchecked(level), before);
            first += nodesOf(level);
            closes &= isLastChild(node);
            if (closes && level > 0) post(first + (node >>> tree.shift), combiner.join(before, own));
        }
        if (warp >= liveWarps) return null;
        return combiner.join(initial, combiner.join(before, warp == 0 ? null : room.warps.getUnchecked(warp - 1L)));
    }

    /** Turns the warps' totals into running ones, and posts and gives the last. */
    private @Nullable T postBlock(Room<T> room, int liveWarps) {
        Pointer<T> warps = room.warps;
        boolean inStep = room.scheduling.inStep();
        int lane = Intrinsics.lane();
        T mine = warps.getUnchecked(Math.min(lane, liveWarps - 1));
        if (inStep) Intrinsics.barrier();
        else Intrinsics.warpBarrier();
        T upTo = combiner.scanFrom(mine, lane < liveWarps ? 0 : lane, (int) warps.length());
        T own = Intrinsics.shuffle(upTo, liveWarps - 1);
        int writer = inStep ? Threads.index() : lane;
        if (writer == 0) post(room.block, own);
        if (writer < liveWarps && upTo != null) warps.setUnchecked(lane, upTo);
        return own;
    }

    /**
     * Each warp gathers a level. The lowest nodes are posted here, before the levels above are known, since the next blocks wait for them. So
     * a block that posts one, and whose warps are in step, takes the lowest level by itself.
     */
    private void gatherLevels(Room<T> room, @Nullable T own) {
        Scheduling scheduling = room.scheduling;
        int warps = (int) room.warps.length();
        int levels = scheduling.inStep() && isLastChild(room.block) ? 1 : warps;
        for (int lowest = 0; nodeAt(lowest, room.block) != 0; lowest += levels, levels = warps) {
            int level = lowest + Threads.warp();
            int node = Threads.warp() < levels ? nodeAt(level, room.block) : 0;
            int siblings = node & tree.mask();
            if (!scheduling.joins(siblings != 0)) continue;
            int first = node - siblings;
            for (int below = 0; siblings != 0 && below < level; below++) first += nodesOf(below);
            T earlier = gather(scheduling, first, siblings);
            if (Intrinsics.lane() == siblings - 1 && earlier != null) {
                if (level == 0 && isLastChild(node))
                    post(nodesOf(0) + (node >>> tree.shift), combiner.join(earlier, own));
                room.levels.setUnchecked(level, earlier);
            }
        }
    }

    /** A block's ancestor. */
    private int nodeAt(int level, int block) {
        return block >>> Math.min(level * tree.shift, Integer.SIZE - 1);
    }

    /** Waits for neighbouring nodes, and gives their total in the last one's lane. A warp that only comes along has none. */
    private @Nullable T gather(Scheduling scheduling, int first, int count) {
        Pointer<Integer> buffer = ledger.buffer();
        int lane = Intrinsics.lane();
        int state = scheduling.inStep() && lane >= count
                ? 0
                : ledger.await(scheduling, buffer, first + Math.min(lane, count - 1));
        return combiner.scanFrom(ledger.value(buffer, state), lane < count ? 0 : lane, 1 << tree.shift);
    }

    private void post(int entry, @Nullable T total) {
        ledger.write(ledger.buffer(), entry, total);
    }

    /** Only nodes with all their children are ever posted. */
    private int nodesOf(int level) {
        return Threads.blocks() >>> (level * tree.shift);
    }

    private boolean isLastChild(int node) {
        return (node & tree.mask()) == tree.mask();
    }
}
