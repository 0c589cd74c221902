package dev.merapi.internal.algorithm.query;

import dev.merapi.internal.algorithm.FusedStream;
import dev.merapi.internal.algorithm.LazyRange;
import dev.merapi.internal.algorithm.LazyStream;
import dev.merapi.internal.algorithm.Once;
import dev.merapi.internal.algorithm.Prefix;
import dev.merapi.internal.algorithm.Span;
import dev.merapi.internal.algorithm.order.Selection;
import dev.merapi.internal.algorithm.order.Sorts;
import dev.merapi.kernel.DeviceComparator;

/** The stages that order a stream's elements, or pick them by their positions. */
public final class Ranks {
    private Ranks() {}

    /** A reader that wants only the start gets a top-k. If it then wants more, or is recorded, all is sorted. */
    public static <T> LazyStream<T> sorted(LazyStream<T> in, DeviceComparator<? super T> order) {
        Once<LazyRange<T>> selectedFrom = new Once<>();
        return PlannedStream.of(in, (call, horizon) -> {
            LazyRange<T> earlier = selectedFrom.find(call);
            FusedStream<T> all = earlier == null ? in.fused(call) : earlier;
            if (earlier != null || horizon >= all.extent() || !call.work().canWait()) {
                Span<T> copy = all.stored(call);
                Sorts.sort(call, copy, order);
                return new Prefix<>(copy, true);
            }
            LazyRange<T> range = selectedFrom.get(call, () -> all.first(call, Prefix.ALL));
            return new Prefix<>(Selection.best(call, range, horizon, order), horizon >= range.size());
        });
    }

    public static <T> LazyStream<T> skip(LazyStream<T> in, long count) {
        return PlannedStream.of(in, (call, horizon) -> {
            Prefix<T> prefix = in.prefix(call, horizon > Prefix.ALL - count ? Prefix.ALL : horizon + count);
            LazyRange<T> all = prefix.stream().first(call, Prefix.ALL);
            return prefix.with(LazyRange.of(all.slice(Math.min(count, all.size()), all.size())));
        });
    }

    public static <T> LazyStream<T> limit(LazyStream<T> in, long count) {
        return PlannedStream.of(in, (call, horizon) -> {
            long wanted = Math.min(count, horizon);
            long reach = wanted;
            Prefix<T> prefix = in.prefix(call, reach);
            while (!prefix.whole() && prefix.stream().count(call) < wanted) {
                reach = Prefix.beyond(reach);
                prefix = in.prefix(call, reach);
            }
            LazyRange<T> first = prefix.stream().first(call, wanted);
            return new Prefix<>(first, wanted == count || first.size() < wanted);
        });
    }
}
