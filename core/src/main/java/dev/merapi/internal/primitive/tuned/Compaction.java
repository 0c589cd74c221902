package dev.merapi.internal.primitive.tuned;

import dev.merapi.internal.kernel.ElementType;
import dev.merapi.internal.kernel.Intrinsics;
import dev.merapi.internal.kernel.Pointer;
import dev.merapi.internal.primitive.Sink;
import dev.merapi.internal.primitive.Source;
import dev.merapi.internal.runtime.operation.Workspace;
import dev.merapi.kernel.KernelBody;
import dev.merapi.kernel.KernelThread;
import java.util.Objects;

/** Drops the missing elements in one pass, and keeps the order of the others. */
record Compaction<T>(
        Tiling tiling, Source<T> in, ElementType<T> type, LookBack<Long> lookBack, Sink<T> out, Pointer<Long> kept)
        implements KernelBody {
    static <T> long run(Workspace work, Tiling tiling, Source<T> in, ElementType<T> type, Sink<T> out) {
        Pointer<Long> kept = work.mailbox(ElementType.LONG);
        work.launch(
                tiling.blocks(),
                tiling.geometry().shape(),
                0,
                new Compaction<>(tiling, in, type, LookBack.open(work, tiling, Combiner.LONG_SUM, 0L), out, kept));
        return work.receive(kept);
    }

    @Override
    public void run(KernelThread thread) {
        Pointer<Long> exchange = lookBack.exchange(tiling.geometry());
        WarpResults<T> staging = WarpResults.reserve(type, tiling.geometry());
        int total = tiling.isWhole() ? stage(tiling.whole(), staging) : stage(tiling.ragged(), staging);
        long before = Objects.requireNonNull(lookBack.before(exchange, (long) total, (int) exchange.length()));
        staging.drain(0, total, out, before);
        if (Threads.block() == Threads.blocks() - 1
                && Threads.index() == tiling.geometry().threads() - 1) kept.setUnchecked(0, before + total);
    }

    /** Packs the warp's elements, and gives their number. */
    private int stage(Share share, WarpResults<T> staging) {
        Source<T> items = share.read(in);
        Pointer<T> held = Threads.registers(type, share.width());
        Pointer<Byte> present = Threads.registers(ElementType.BYTE, share.width());
        int total = 0;
        for (int row = 0; row < share.rows(); row++) {
            int mine = 0;
            for (int i = 0; i < share.width(); i++) {
                T item = items.get((long) row * share.width() + i);
                present.setUnchecked(i, (byte) (item == null ? 0 : 1));
                if (item == null) continue;
                held.setUnchecked(i, item);
                mine++;
            }
            int upTo = Objects.requireNonNull(Combiner.INT_SUM.scanWarp(mine));
            int next = staging.room(total + upTo - mine, mine);
            for (int i = 0; i < share.width(); i++) {
                if (present.getUnchecked(i) != 0) staging.set(next++, held.getUnchecked(i));
            }
            total += Intrinsics.shuffle(upTo, Intrinsics.warpSize() - 1);
        }
        return total;
    }
}
