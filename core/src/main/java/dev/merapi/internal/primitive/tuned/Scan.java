package dev.merapi.internal.primitive.tuned;

import dev.merapi.internal.kernel.Intrinsics;
import dev.merapi.internal.kernel.Pointer;
import dev.merapi.internal.primitive.Sink;
import dev.merapi.internal.primitive.Source;
import dev.merapi.internal.runtime.Workspace;
import dev.merapi.kernel.KernelBody;
import dev.merapi.kernel.KernelThread;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A scan in one pass. A thread keeps its results, relative to its warp's start, in registers during the look-back. */
@SuppressWarnings("serial") // Its lambdas are serializable only so that the compiler can read them.
record Scan<T>(Tiling tiling, Source<T> in, LookBack<T> lookBack, Sink<T> out) implements KernelBody {
    static <T> void launch(
            Workspace work, Tiling tiling, Source<T> in, Combiner<T> combiner, @Nullable T initial, Sink<T> out) {
        work.launch(
                tiling.blocks(),
                tiling.geometry().shape(),
                0,
                new Scan<>(tiling, in, LookBack.open(work, tiling, combiner, initial), out));
    }

    @Override
    public void run(KernelThread thread) {
        Pointer<T> exchange = lookBack.exchange(tiling.geometry());
        if (tiling.isWhole()) scan(tiling.whole(), exchange);
        else scan(tiling.ragged(), exchange);
    }

    private void scan(Share share, Pointer<T> exchange) {
        Combiner<T> combiner = lookBack.combiner();
        boolean exclusive = lookBack.initial() != null;
        Source<T> items = share.read(in);
        Pointer<T> results = Threads.registers(combiner.type(), share.slots());
        T carry = null;
        for (int row = 0; row < share.rows(); row++) {
            int first = row * share.width();
            T sum = null;
            for (int slot = first; slot < first + share.width(); slot++) {
                T item = items.get(slot);
                if (item != null) results.setUnchecked(slot, item);
                sum = combiner.join(sum, item);
            }
            T upTo = combiner.scanWarp(sum);
            T running = combiner.join(carry, Combiner.ofPreviousLane(upTo));
            carry = combiner.join(carry, Combiner.ofLastLane(upTo));
            for (int slot = first; slot < first + share.width(); slot++) {
                if (!share.has(slot)) continue;
                T next = combiner.onto(running, results.getUnchecked(slot));
                results.setUnchecked(slot, exclusive && running != null ? running : next);
                running = next;
            }
        }
        T before = lookBack.before(exchange, carry, share.liveWarps());
        share.write(
                out,
                slot -> exclusive && slot == 0 && Intrinsics.lane() == 0
                        ? Objects.requireNonNull(before)
                        : combiner.onto(before, results.getUnchecked(slot)));
    }
}
