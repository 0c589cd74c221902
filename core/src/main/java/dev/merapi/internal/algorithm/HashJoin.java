package dev.merapi.internal.algorithm;

import dev.merapi.error.ComputeException;
import dev.merapi.error.ErrorCode;
import dev.merapi.internal.kernel.ElementType;
import dev.merapi.internal.kernel.Unknown;
import dev.merapi.internal.primitive.Columns;
import dev.merapi.internal.primitive.Pair;
import dev.merapi.internal.primitive.Source;
import dev.merapi.internal.primitive.Stages;
import dev.merapi.internal.primitive.Stored;
import dev.merapi.internal.primitive.hash.HashTable;
import dev.merapi.kernel.DeviceBiFunction;
import dev.merapi.kernel.DeviceFunction;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A join, by a table of the right side. If its keys all differ, the look-up is just one more fused stage of the left side.
 * Otherwise the matches of each left element are counted, and a result is made only when it is read.
 *
 * @param keepsUnmatched whether a left element with no match is combined with null
 */
@SuppressWarnings("serial") // lambdas are serializable only so that the compiler can find their code
record HashJoin<L, R, K, T>(
        LazyStream<L> left,
        LazyStream<R> right,
        DeviceFunction<? super L, ? extends K> leftKey,
        DeviceFunction<? super R, ? extends K> rightKey,
        DeviceBiFunction<? super L, ? super @Nullable R, ? extends T> combine,
        boolean keepsUnmatched) {
    /** Up to this size, the table holds the right side's elements, which saves a look-up its second access. */
    private static final int INLINE_BYTES = 16;

    /** The right side, ready to be joined to any start of the left. */
    private interface Side<L, T> {
        FusedStream<T> join(FusedStream<L> left);
    }

    LazyStream<T> stream() {
        Once<Side<L, T>> side = new Once<>();
        return PlannedStream.of(
                this::specimen,
                (call, horizon) -> {
                    Side<L, T> built = side.get(call, () -> build(call));
                    Prefix<L> prefix = left.prefix(call, horizon);
                    return prefix.with(built.join(prefix.stream().ended()));
                },
                left,
                right);
    }

    private Source<T> specimen() {
        Source<L> first = left.specimen();
        Source<R> second = right.specimen();
        DeviceBiFunction<? super L, ? super @Nullable R, ? extends T> both = combine;
        if (!keepsUnmatched) return index -> both.apply(first.at(index), second.at(index));
        return index -> both.apply(first.at(index), index == 0 ? null : second.at(index));
    }

    private ElementType<K> keyType() {
        ElementType<K> first = left.typeOf(leftKey);
        ElementType<K> second = right.typeOf(rightKey);
        // A function that always throws has no type, and the call is to throw what it does.
        if (first.equals(second) || second.equals(Unknown.TYPE)) return first;
        if (first.equals(Unknown.TYPE)) return second;
        throw new ComputeException(
                ErrorCode.UNSUPPORTED_TYPE,
                "the left key is of type " + first + " and the right key of type " + second
                        + ", so no two are equal; convert one in its function");
    }

    private Side<L, T> build(Call call) {
        ElementType<K> keyType = keyType();
        Span<R> copy = right.fused(call).stored(call);
        Stored<R> rows = Stored.of(copy.pointer(), copy.size());
        return rows.type().bytes() <= INLINE_BYTES
                ? build(call, rows, keyType, rows.type(), (element, _) -> element, element -> element)
                : build(call, rows, keyType, ElementType.LONG, (_, index) -> index, index -> rows.at(index));
    }

    private <V> Side<L, T> build(
            Call call,
            Stored<R> rows,
            ElementType<K> keyType,
            ElementType<V> valueType,
            DeviceBiFunction<R, Long, V> toValue,
            DeviceFunction<V, R> fromValue) {
        DeviceFunction<? super R, ? extends K> key = rightKey;
        Source<Pair<K, V>> entries = Stages.indexed(
                rows,
                (element, index) -> new Pair<>(Objects.requireNonNull(key.apply(element)), toValue.apply(element, index)));
        HashTable<K, V> table = Tables.temporary(call, new Operand<>(entries, rows.size()), keyType, valueType)
                .indexed();
        if (table.size() == rows.size()) return in -> toOne(in, table, fromValue);
        Stored<Long> bounds = groupBySlot(call, rows, table);
        return in -> toMany(call, in, table, rows, bounds);
    }

    private <V> FusedStream<T> toOne(FusedStream<L> in, HashTable<K, V> table, DeviceFunction<V, R> fromValue) {
        DeviceFunction<? super L, ? extends K> key = leftKey;
        DeviceBiFunction<? super L, ? super @Nullable R, ? extends T> both = combine;
        FusedStream<Pair<L, Long>> found = in.mapped(element -> new Pair<>(element, table.find(key.apply(element))));
        DeviceFunction<Long, R> match = slot -> fromValue.apply(table.value(slot));
        if (keepsUnmatched)
            return found.mapped(pair -> both.apply(pair.key(), pair.value() < 0 ? null : match.apply(pair.value())));
        return Streams.filtered(found, pair -> pair.value() >= 0)
                .mapped(pair -> both.apply(pair.key(), match.apply(pair.value())));
    }

    /** Sorts the rows by their slots, and gives for each slot where its rows start and where they end. */
    private Stored<Long> groupBySlot(Call call, Stored<R> rows, HashTable<K, ?> table) {
        DeviceFunction<? super R, ? extends K> key = rightKey;
        Stored<Long> bounds = call.scratch(ElementType.LONG, 2 * table.slotCount());
        call.work().zero(bounds.pointer(), bounds.size());
        long count = rows.size();
        call.part(() -> {
            Stored<Long> slots = call.scratch(ElementType.LONG, count);
            call.transform(Stages.mapped(rows, element -> table.find(key.apply(element))), count, slots);
            call.primitives()
                    .radixSort(Columns.of(slots, rows), count, Pair::key, Sizes.bytesBelow(table.slotCount()));
            call.transform(slots, count, (index, slot) -> {
                if (index == 0 || !slots.at(index - 1).equals(slot)) bounds.put(2 * slot, index);
                if (index == count - 1 || !slots.at(index + 1).equals(slot)) bounds.put(2 * slot + 1, index + 1);
            });
        });
        return bounds;
    }

    private FusedStream<T> toMany(
            Call call, FusedStream<L> in, HashTable<K, ?> table, Stored<R> rows, Stored<Long> bounds) {
        DeviceFunction<? super L, ? extends K> key = leftKey;
        DeviceBiFunction<? super L, ? super @Nullable R, ? extends T> both = combine;
        long unmatched = keepsUnmatched ? 1 : 0;
        Operand<L> elements = call.reads(in.whole());
        Expansion places = Expansion.of(call, elements, element -> {
            long slot = table.find(key.apply(element));
            return slot < 0 ? unmatched : bounds.at(2 * slot + 1) - bounds.at(2 * slot);
        });
        Source<L> source = elements.source();
        Source<Long> rowOf = places.rows(call);
        Source<T> results = index -> {
            long row = rowOf.at(index);
            L element = source.at(row);
            long slot = table.find(key.apply(element));
            R match = slot < 0 ? null : rows.pointer().get(bounds.at(2 * slot) + index - places.start(row));
            return Objects.requireNonNull(both.apply(element, match));
        };
        return Ranges.over(
                call.queue(), elements.rearranged(results, places.total()), () -> LazyStream.typeOf(specimen()));
    }
}
