package dev.merapi.internal.primitive.tuned;

import dev.merapi.internal.kernel.Intrinsics;
import dev.merapi.internal.kernel.Pointer;
import dev.merapi.internal.runtime.operation.Workspace;
import org.jspecify.annotations.Nullable;

/**
 * The decoupled look-back of Merrill and Garland. A block posts its own total at once; its first warp then gathers the
 * totals of earlier blocks until it meets one that already covers everything before it.
 */
record LookBack<T>(
        Combiner<T> combiner, Ledger<T> ledger, @Nullable T initial) {
    static <T> LookBack<T> open(Workspace work, Tiling tiling, Combiner<T> combiner, @Nullable T initial) {
        return new LookBack<>(combiner, Ledger.open(work, combiner.type(), tiling.blocks()), initial);
    }

    /** In a kernel: the shared memory that {@link #before} needs. */
    Pointer<T> exchange(Geometry geometry) {
        return Threads.shared(combiner.type(), geometry.threads() / Intrinsics.warpSize());
    }

    /**
     * All that comes before this thread's warp, combined. The whole block calls it.
     *
     * @param total the warp's own total, which the first {@code liveWarps} have
     */
    @Nullable
    T before(Pointer<T> exchange, @Nullable T total, int liveWarps) {
        int warp = Threads.warp();
        int lane = Intrinsics.lane();
        if (lane == 0 && total != null) exchange.setUnchecked(warp, total);
        Intrinsics.barrier();
        if (warp == 0) {
            int warps = (int) exchange.length();
            T own = exchange.getUnchecked(Math.min(lane, liveWarps - 1));
            Intrinsics.warpBarrier();
            T upTo = combiner.scanFrom(own, lane < liveWarps ? 0 : lane, warps);
            T within = Combiner.ofPreviousLane(upTo);
            T start = combiner.join(
                    beforeBlock(Intrinsics.shuffle(upTo, liveWarps - 1)), lane < liveWarps ? within : null);
            if (lane < liveWarps && start != null) exchange.setUnchecked(lane, start);
        }
        Intrinsics.barrier();
        boolean first = initial == null && warp == 0 && Threads.block() == 0;
        return first || warp >= liveWarps ? null : exchange.getUnchecked(warp);
    }

    private @Nullable T beforeBlock(@Nullable T total) {
        Pointer<Integer> buffer = ledger.buffer();
        int block = Threads.block();
        boolean leads = Intrinsics.lane() == 0;
        T before = initial;
        if (block > 0) {
            if (leads) ledger.write(buffer, block, Ledger.OWN, total);
            before = gather(buffer, block);
        }
        if (leads) ledger.write(buffer, block, Ledger.TOTAL, combiner.join(before, total));
        return before;
    }

    /** Each lane watches one earlier block, and the last lane the nearest. The first block always posts a total. */
    private @Nullable T gather(Pointer<Integer> buffer, int block) {
        int lane = Intrinsics.lane();
        T gathered = null;
        int end = block;
        while (true) {
            int state = ledger.read(buffer, Math.max(0, end - Intrinsics.warpSize() + lane));
            long totals = Intrinsics.ballot(state == Ledger.TOTAL);
            int from = Threads.highestLane(totals);
            if (Intrinsics.ballot(state == 0 && lane >= from) == 0) {
                T window = combiner.scanFrom(ledger.value(buffer, state), from, Intrinsics.warpSize());
                gathered = combiner.join(Combiner.ofLastLane(window), gathered);
                if (totals != 0) return gathered;
                end -= Intrinsics.warpSize();
            }
        }
    }
}
