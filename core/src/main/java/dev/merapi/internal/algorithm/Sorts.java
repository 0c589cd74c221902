package dev.merapi.internal.algorithm;

import dev.merapi.algorithm.DeviceSpan;
import dev.merapi.algorithm.DeviceVector;
import dev.merapi.internal.kernel.ElementType;
import dev.merapi.internal.kernel.Pointer;
import dev.merapi.internal.primitive.Columns;
import dev.merapi.internal.primitive.Pair;
import dev.merapi.kernel.DeviceComparator;
import java.util.Objects;

/** Sorting, and what is composed from it. */
public final class Sorts {
    /** Top-k sorts this many elements at first, and then reads windows of growing size. */
    private static final long FIRST_WINDOW = 1 << 12;

    private static final int WINDOW_GROWTH = 32;

    /** Every element of a window may be a candidate, so the widest window sets the scratch. */
    private static final long WIDE_WINDOW = 1 << 20;

    private static final int WIDEST_WINDOW_DIVISOR = 16;

    private Sorts() {}

    static <T> void sort(DeviceSpan<T> span, DeviceComparator<? super T> order) {
        Target<T> data = Target.of(span);
        Ordering<T> ordering = Ordering.of(order, data.stored().type());
        try (Call call = Call.on(span.queue())) {
            ordering.sort(call, data.stored(), data.size());
        }
    }

    public static <K, V> void sort(DeviceSpan<K> keySpan, DeviceSpan<V> valueSpan, DeviceComparator<? super K> order) {
        Target<K> keys = Target.of(keySpan);
        Target<V> values = Target.of(valueSpan).apartFrom(keys);
        long size = Sizes.same(keys.size(), values.size());
        Ordering<Pair<K, V>> ordering =
                Ordering.<K>of(order, keys.stored().type()).by(Pair::key);
        try (Call call = Call.on(keySpan.queue(), values)) {
            ordering.sort(call, Columns.of(keys.stored(), values.stored()), size);
        }
    }

    static <T> DeviceVector<Long> argsort(LazyRange<T> range, DeviceComparator<? super T> order) {
        Objects.requireNonNull(order, "order");
        try (DeviceVector<T> keys = range.toVector()) {
            return Results.filled(range.queue(), ElementType.LONG, keys.size(), indices -> {
                Ranges.counting(range.queue(), keys.size()).copyTo(indices);
                sort(keys, indices, order);
            });
        }
    }

    /**
     * Keeps the best {@code k} so far in order. Of each window, only elements before the worst of those are candidates;
     * equal ones are not, since they come later.
     */
    static <T> DeviceVector<T> topK(LazyRange<T> range, long k, DeviceComparator<? super T> order) {
        Objects.requireNonNull(order, "order");
        long size = range.count();
        long kept = Math.min(k, size);
        if (kept == 0) return range.slice(0, 0).toVector();
        long widest = Math.min(size - kept, Math.max(Math.max(WIDE_WINDOW, kept), size / WIDEST_WINDOW_DIVISOR));
        try (OwnedSpan<T> best = OwnedSpan.unset(range.queue(), range.type(), kept + widest)) {
            long done = Math.min(best.size(), Math.ceilDiv(kept, FIRST_WINDOW) * FIRST_WINDOW);
            range.slice(0, done).copyTo(best.slice(0, done));
            best.slice(0, done).sort(order);
            Pointer<T> worst = best.pointer().plus(kept - 1).first(1);
            while (done < size) {
                long window = Math.min(size - done, done > widest / WINDOW_GROWTH ? widest : done * WINDOW_GROWTH);
                long candidates = range.slice(done, done + window)
                        .filter(element -> order.compare(element, worst.getUnchecked(0)) < 0)
                        .compactTo(best.slice(kept, best.size()));
                if (candidates > 0) best.slice(0, kept + candidates).sort(order);
                done += window;
            }
            return best.slice(0, kept).toVector();
        }
    }
}
