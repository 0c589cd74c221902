package dev.merapi.internal.primitive.tuned;

import dev.merapi.internal.kernel.ElementType;
import dev.merapi.internal.kernel.Intrinsics;
import dev.merapi.internal.kernel.Pointer;
import dev.merapi.internal.primitive.Primitives;
import dev.merapi.internal.primitive.Sink;
import dev.merapi.internal.primitive.Source;
import dev.merapi.internal.runtime.Workspace;
import dev.merapi.kernel.DeviceBinaryOperator;
import dev.merapi.kernel.KernelBody;
import dev.merapi.kernel.KernelThread;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reduces runs of equal keys in one pass. The head of a run stages its own key and the value of the run that it ends.
 * Only a warp's first such value has to wait for the look-back.
 */
@SuppressWarnings("serial") // Its lambdas are serializable only so that the compiler can read them.
record RunReduction<K, V>(
        Tiling tiling,
        Primitives.Runs<K, V> in,
        LookBack<Span<V>> lookBack,
        Sink<K> keysOut,
        Sink<V> valuesOut,
        Pointer<Long> runs)
        implements KernelBody {
    /** Neighbouring elements: how many of them start a run, and their combined values from the last that does. */
    record Span<V>(long heads, V tail) {}

    @SuppressWarnings("unchecked") // A span's element type follows from that of its value.
    static <K, V> long run(Workspace work, Tiling tiling, Primitives.Runs<K, V> in, Sink<K> keys, Sink<V> values) {
        ElementType<Span<V>> type =
                (ElementType<Span<V>>) ElementType.record(Span.class, List.of(ElementType.LONG, in.valueType()));
        DeviceBinaryOperator<V> op = in.op();
        Combiner<Span<V>> spans = new Combiner<>(
                type, (a, b) -> new Span<>(a.heads + b.heads, b.heads != 0 ? b.tail : op.apply(a.tail, b.tail)));
        Pointer<Long> runs = work.mailbox(ElementType.LONG);
        work.launch(
                tiling.blocks(),
                tiling.geometry().shape(),
                0,
                new RunReduction<>(tiling, in, LookBack.open(work, tiling, spans, null), keys, values, runs));
        return work.receive(runs);
    }

    @Override
    public void run(KernelThread thread) {
        Pointer<Span<V>> exchange = lookBack.exchange(tiling.geometry());
        Staging<K> keys = Staging.reserve(in.keyType(), tiling.geometry());
        Staging<V> values = Staging.reserve(in.valueType(), tiling.geometry());
        tiling.share(share -> reduce(share, exchange, keys, values));
    }

    private void reduce(Share share, Pointer<Span<V>> exchange, Staging<K> stagedKeys, Staging<V> stagedValues) {
        Combiner<Span<V>> spans = lookBack.combiner();
        Combiner<V> combiner = new Combiner<>(in.valueType(), in.op());
        long first = share.tile().first();
        K lastKey =
                Intrinsics.lane() == 0 && first > 0 && share.has(0) ? in.keys().at(first - 1) : null;
        Source<K> keySource = share.read(in.keys());
        Source<V> valueSource = share.read(in.values());
        Pointer<K> keys = Threads.registers(in.keyType(), share.width());
        Pointer<V> values = Threads.registers(in.valueType(), share.width());
        Span<V> carry = null;
        boolean startsWithHead = false;
        for (int row = 0; row < share.rows(); row++) {
            int slot = row * share.width();
            boolean live = share.has(slot);
            for (int i = 0; i < share.width(); i++) {
                if (!live) continue;
                keys.setUnchecked(i, keySource.at(slot + i));
                values.setUnchecked(i, valueSource.at(slot + i));
            }
            // The first lane gets the last lane's key, which it needs in the next row.
            K neighbour = Intrinsics.shuffle(live ? keys.getUnchecked(share.width() - 1) : null, Intrinsics.lane() - 1);
            int heads = live ? headsOf(Intrinsics.lane() == 0 ? lastKey : neighbour, keys, share.width()) : 0;
            lastKey = neighbour;
            if (row == 0) startsWithHead = (heads & 1) != 0;

            V tail = null;
            for (int i = 0; i < share.width(); i++) {
                if (live) tail = combiner.onto((heads & 1 << i) != 0 ? null : tail, values.getUnchecked(i));
            }
            Span<V> upTo = spans.scanWarp(tail == null ? null : new Span<>(Integer.bitCount(heads), tail));
            Span<V> before = spans.join(carry, Combiner.ofPreviousLane(upTo));
            carry = spans.join(carry, Combiner.ofLastLane(upTo));
            if (heads == 0) continue;

            int next = before == null ? 0 : (int) before.heads;
            V running = before == null ? null : before.tail;
            for (int i = 0; i < share.width(); i++) {
                boolean head = (heads & 1 << i) != 0;
                if (head && running != null) stagedValues.set(next, running);
                if (head) stagedKeys.set(next++, keys.getUnchecked(i));
                running = combiner.onto(head ? null : running, values.getUnchecked(i));
            }
        }
        Span<V> before = lookBack.before(exchange, carry, share.liveWarps());
        if (carry == null) return;
        long base = before == null ? 0 : before.heads;
        stagedKeys.drain(0, (int) carry.heads, keysOut, base);
        stagedValues.drain(1, (int) carry.heads, valuesOut, base - 1);
        if (Intrinsics.lane() != 0) return;
        if (before != null && carry.heads != 0)
            valuesOut.put(base - 1, startsWithHead ? before.tail : combiner.onto(before.tail, stagedValues.get(0)));
        if (Threads.block() == Threads.blocks() - 1 && Threads.warp() == share.liveWarps() - 1) {
            Span<V> all = spans.onto(before, carry);
            valuesOut.put(all.heads - 1, all.tail);
            runs.set(0, all.heads);
        }
    }

    /** A bit for each of a row's keys that starts a run. */
    private int headsOf(@Nullable K previous, Pointer<K> keys, int width) {
        int heads = 0;
        for (int i = 0; i < width; i++) {
            K key = keys.getUnchecked(i);
            if (previous == null || !in.equal().test(previous, key)) heads |= 1 << i;
            previous = key;
        }
        return heads;
    }
}
