package dev.merapi.internal.algorithm;

import dev.merapi.algorithm.DeviceSpan;
import dev.merapi.algorithm.DeviceVector;
import dev.merapi.internal.kernel.ElementType;
import dev.merapi.internal.kernel.Pointer;
import dev.merapi.internal.primitive.Columns;
import dev.merapi.internal.primitive.Pair;
import dev.merapi.internal.runtime.queue.Access;
import dev.merapi.kernel.DeviceComparator;

/** Sorting, and what is composed from it. */
public final class Sorts {
    /** Top-k sorts this many elements at first, and then reads windows of growing size. */
    private static final long FIRST_WINDOW = 1 << 12;

    private static final int WINDOW_GROWTH = 32;

    /** Every element of a window may be a candidate, so the widest window sets the scratch. */
    private static final long WIDE_WINDOW = 1 << 20;

    private static final int WIDEST_WINDOW_DIVISOR = 16;

    private Sorts() {}

    static <T> void sort(Call call, DeviceSpan<T> span, DeviceComparator<? super T> order) {
        Destination<T> data = Destination.of(span);
        Ordering<T> ordering = Ordering.of(order, data.stored().type());
        call.part(() -> ordering.sort(call, call.writes(data, Access.UPDATE), data.size()));
    }

    public static <K, V> void sort(DeviceSpan<K> keySpan, DeviceSpan<V> valueSpan, DeviceComparator<? super K> order) {
        Call.run(keySpan.queue(), call -> sort(call, keySpan, valueSpan, order));
    }

    private static <K, V> void sort(
            Call call, DeviceSpan<K> keySpan, DeviceSpan<V> valueSpan, DeviceComparator<? super K> order) {
        Destination<K> keys = Destination.of(keySpan);
        Destination<V> values = Destination.of(valueSpan).apartFrom(keys);
        long size = Sizes.same(keys.size(), values.size());
        Ordering<Pair<K, V>> ordering =
                Ordering.<K>of(order, keys.stored().type()).by(Pair::key);
        Columns<K, V> data = Columns.of(call.writes(keys, Access.UPDATE), call.writes(values, Access.UPDATE));
        call.part(() -> ordering.sort(call, data, size));
    }

    static <T> DeviceVector<Long> argsort(Call call, LazyRange<T> range, DeviceComparator<? super T> order) {
        Span<T> keys = range.stored(call);
        return Results.filled(call, ElementType.LONG, keys.size(), indices -> {
            Ranges.counting(range.queue(), keys.size()).copyTo(call, indices);
            sort(call, keys, indices, order);
        });
    }

    /**
     * Keeps the best {@code k} so far in order. Of each window, only elements before the worst of those are candidates;
     * equal ones are not, since they come later.
     */
    static <T> DeviceVector<T> topK(Call call, LazyRange<T> range, long k, DeviceComparator<? super T> order) {
        long size = range.count();
        long kept = Math.min(k, size);
        if (kept == 0) return Ranges.slice(range, 0, 0).toVector(call);
        long widest = Math.min(size - kept, Math.max(Math.max(WIDE_WINDOW, kept), size / WIDEST_WINDOW_DIVISOR));
        Span<T> best = call.temporary(range.type(), kept + widest);
        long done = Math.min(best.size(), Math.ceilDiv(kept, FIRST_WINDOW) * FIRST_WINDOW);
        call.reads(range.whole());
        Ranges.slice(range, 0, done).copyTo(call, best.part(0, done));
        sort(call, best.part(0, done), order);
        Pointer<T> worst = best.pointer().plus(kept - 1).first(1);
        while (done < size) {
            long window = Math.min(size - done, done > widest / WINDOW_GROWTH ? widest : done * WINDOW_GROWTH);
            LazyStream<T> better = Streams.filtered(
                    Ranges.slice(range, done, done + window),
                    element -> order.compare(element, worst.getUnchecked(0)) < 0);
            long candidates = call.work().scoped(() -> better.compactTo(call, best.part(kept, best.size())));
            if (candidates > 0) sort(call, best.part(0, kept + candidates), order);
            done += window;
        }
        return best.part(0, kept).toVector(call);
    }
}
