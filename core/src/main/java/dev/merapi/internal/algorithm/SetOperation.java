package dev.merapi.internal.algorithm;

import dev.merapi.algorithm.DeviceRange;
import dev.merapi.algorithm.DeviceSpan;
import dev.merapi.algorithm.DeviceVector;
import dev.merapi.algorithm.Keyed;
import dev.merapi.internal.kernel.ElementType;
import dev.merapi.internal.kernel.Intrinsics;
import dev.merapi.internal.primitive.Bisection;
import dev.merapi.internal.primitive.Columns;
import dev.merapi.internal.primitive.Pair;
import dev.merapi.internal.primitive.Relay;
import dev.merapi.internal.primitive.Sink;
import dev.merapi.internal.primitive.Source;
import dev.merapi.internal.primitive.Stages;
import dev.merapi.internal.primitive.Storage;
import dev.merapi.internal.primitive.Stored;
import dev.merapi.internal.primitive.portable.MergePath;
import dev.merapi.internal.primitive.portable.MergePath.Run;
import dev.merapi.internal.runtime.queue.Access;
import dev.merapi.kernel.DeviceComparator;
import java.util.Objects;

/**
 * The operations on two sorted ranges. The {@code r}-th of some equal elements on one side is <i>matched</i> if the other
 * side has an {@code r}-th too. Each operation merges a share of the left with a share of the right.
 */
public enum SetOperation {
    MERGE(Share.ALL, Share.ALL),
    UNION(Share.ALL, Share.UNMATCHED),
    INTERSECTION(Share.MATCHED, Share.NONE),
    DIFFERENCE(Share.UNMATCHED, Share.NONE),
    SYMMETRIC_DIFFERENCE(Share.UNMATCHED, Share.UNMATCHED);

    /** One search of all the other side for each 2^8 elements confines the searches of those between. */
    private static final int GUIDE_SHIFT = 8;

    private enum Share {
        ALL,
        MATCHED,
        UNMATCHED,
        NONE
    }

    /** The keys that decide, and the elements that go into the result. */
    private record Side<K, E>(Operand<K> keys, Operand<E> elements) {
        static <K> Side<K, K> of(Call call, DeviceRange<K> range) {
            Operand<K> keys = call.reads(LazyRange.of(range).whole());
            return new Side<>(keys, keys);
        }

        static <K, V> Side<K, Pair<K, V>> of(Call call, DeviceRange<K> keys, DeviceRange<V> values) {
            Operand<Pair<K, V>> pairs = call.reads(
                    Ranges.ended(keys).pairedWith(Ranges.ended(values)).whole());
            return new Side<>(LazyRange.of(keys).read(0, pairs.size()), pairs);
        }

        long size() {
            return keys.size();
        }
    }

    private final Share leftShare;
    private final Share rightShare;

    SetOperation(Share leftShare, Share rightShare) {
        this.leftShare = leftShare;
        this.rightShare = rightShare;
    }

    public <T> DeviceVector<T> of(DeviceRange<T> left, DeviceRange<T> right, DeviceComparator<? super T> order) {
        Objects.requireNonNull(order, "order");
        return Call.get(left.queue(), call -> {
            Side<T, T> a = Side.of(call, left);
            Side<T, T> b = Side.of(call, right);
            return Results.packed(call, LazyRange.of(left).type(), room(a, b), target -> {
                Stored<T> out = Destination.of(target).stored();
                return run(call, a, b, order, order, out, out);
            });
        });
    }

    /** Writes to the front of a target, which for a merge must have exactly the result's size. */
    public <T> long into(
            DeviceRange<T> left, DeviceRange<T> right, DeviceComparator<? super T> order, DeviceSpan<T> target) {
        Objects.requireNonNull(order, "order");
        return Call.get(left.queue(), call -> {
            Side<T, T> a = Side.of(call, left);
            Side<T, T> b = Side.of(call, right);
            Destination<T> out = Destination.of(target).apartFrom(a.keys()).apartFrom(b.keys());
            if (this == MERGE) out.sized(room(a, b));
            Stored<T> stored = call.writes(out, this == MERGE ? Access.OVERWRITE : Access.WRITE);
            long size = run(call, a, b, order, order, stored, out.clippedFor(room(a, b)));
            out.requireRoomFor(size);
            if (this == MERGE) keepAllAfterFault(call, a.elements(), b.elements(), stored);
            else if (rightShare != Share.NONE) call.writes(out.first(size), Access.OVERWRITE);
            return rightShare == Share.NONE ? call.packed(out, size) : size;
        });
    }

    public <K, V> Keyed.Pairs<K, V> byKey(
            DeviceRange<K> leftKeys,
            DeviceRange<V> leftValues,
            DeviceRange<K> rightKeys,
            DeviceRange<V> rightValues,
            DeviceComparator<? super K> order) {
        return Call.get(
                leftKeys.queue(),
                call -> byKey(call, leftKeys, leftValues, Side.of(call, rightKeys, rightValues), order));
    }

    /** For the operations that take no share of the right, and so never read its elements. */
    public <K, V> Keyed.Pairs<K, V> byKey(
            DeviceRange<K> leftKeys,
            DeviceRange<V> leftValues,
            DeviceRange<K> rightKeys,
            DeviceComparator<? super K> order) {
        return Call.get(leftKeys.queue(), call -> {
            Operand<K> keys = call.reads(LazyRange.of(rightKeys).whole());
            return byKey(call, leftKeys, leftValues, new Side<K, Pair<K, V>>(keys, keys.with(_ -> null)), order);
        });
    }

    private <K, V> Keyed.Pairs<K, V> byKey(
            Call call,
            DeviceRange<K> leftKeys,
            DeviceRange<V> leftValues,
            Side<K, Pair<K, V>> b,
            DeviceComparator<? super K> order) {
        DeviceComparator<Pair<K, V>> pairOrder = DeviceComparator.<Pair<K, V>, K>comparing(Pair::key, order);
        Side<K, Pair<K, V>> a = Side.of(call, leftKeys, leftValues);
        return Results.packedPairs(
                call, LazyRange.of(leftKeys).type(), LazyRange.of(leftValues).type(), room(a, b), (keys, values) -> {
                    Columns<K, V> out = Columns.of(
                            Destination.of(keys).stored(),
                            Destination.of(values).stored());
                    return run(call, a, b, order, pairOrder, out, out);
                });
    }

    /** A merge whose comparator has thrown leaves the left and then the right. */
    private static <T> void keepAllAfterFault(Call call, Operand<T> left, Operand<T> right, Stored<T> out) {
        if (!call.work().mayFault()) return;
        Source<T> first = left.source();
        Source<T> second = right.source();
        long split = left.size();
        long size = split + right.size();
        long copiers = Relay.copiers(call.work(), size);
        call.work().launch(copiers, thread -> {
            if (!Intrinsics.hasFaulted()) return;
            for (long i = thread.globalIndex(); i < size; i += copiers)
                out.putUnchecked(i, i < split ? first.at(i) : second.at(i - split));
        });
    }

    private long room(Side<?, ?> left, Side<?, ?> right) {
        return rightShare == Share.NONE ? left.size() : Sizes.sum(left.size(), right.size());
    }

    private <K, E> long run(
            Call call,
            Side<K, E> left,
            Side<K, E> right,
            DeviceComparator<? super K> keyOrder,
            DeviceComparator<? super E> order,
            Storage<E> model,
            Sink<E> out) {
        if (rightShare == Share.NONE) return select(call, leftShare, left, right.keys(), keyOrder, model.type(), out);
        Run<E> a = take(call, leftShare, left, right.keys(), keyOrder, model);
        Run<E> b = take(call, rightShare, right, left.keys(), keyOrder, model);
        long size = a.end() + b.end();
        if (size > 0) MergePath.merge(call.passes(), model.type(), a, b, order, out);
        return size;
    }

    private static <K, E> Run<E> take(
            Call call,
            Share share,
            Side<K, E> side,
            Operand<K> other,
            DeviceComparator<? super K> order,
            Storage<E> model) {
        if (share == Share.ALL || side.size() == 0)
            return new Run<>(side.elements().source(), 0, side.size());
        Storage<E> selected = model.twin(call.work(), side.size());
        return new Run<>(selected, 0, select(call, share, side, other, order, model.type(), selected));
    }

    private static <K, E> long select(
            Call call,
            Share share,
            Side<K, E> side,
            Operand<K> other,
            DeviceComparator<? super K> order,
            ElementType<E> type,
            Sink<E> out) {
        long size = side.size();
        if (size == 0) return 0;
        Source<K> own = side.keys().source();
        Source<K> theirs = other.source();
        long theirSize = other.size();
        long groups = ((size - 1) >>> GUIDE_SHIFT) + 1;
        Stored<Long> guide = call.scratch(ElementType.LONG, groups + 1);
        call.passes()
                .forEach(
                        groups + 1,
                        group -> guide.put(
                                group,
                                group == groups
                                        ? theirSize
                                        : Bisection.lowerBound(
                                                theirs, 0, theirSize, own.at(group << GUIDE_SHIFT), order)));
        boolean wanted = share == Share.MATCHED;
        Source<Boolean> mask = index -> {
            K key = own.at(index);
            long group = index >>> GUIDE_SHIFT;
            long rank = index - Bisection.runStart(own, index, order);
            long partner = rank + Bisection.lowerBound(theirs, guide.get(group), guide.get(group + 1), key, order);
            return wanted == (partner < theirSize && order.compare(theirs.at(partner), key) == 0);
        };
        return call.compact(Stages.masked(side.elements().source(), mask), size, type, out);
    }
}
