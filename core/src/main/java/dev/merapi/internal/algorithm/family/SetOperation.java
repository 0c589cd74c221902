package dev.merapi.internal.algorithm.family;

import dev.merapi.algorithm.DeviceRange;
import dev.merapi.algorithm.DeviceSpan;
import dev.merapi.algorithm.DeviceVector;
import dev.merapi.algorithm.Keyed;
import dev.merapi.internal.algorithm.Call;
import dev.merapi.internal.algorithm.Destination;
import dev.merapi.internal.algorithm.LazyRange;
import dev.merapi.internal.algorithm.Operand;
import dev.merapi.internal.algorithm.Ranges;
import dev.merapi.internal.algorithm.Results;
import dev.merapi.internal.algorithm.Sizes;
import dev.merapi.internal.kernel.Intrinsics;
import dev.merapi.internal.primitive.Columns;
import dev.merapi.internal.primitive.Merging;
import dev.merapi.internal.primitive.Pair;
import dev.merapi.internal.primitive.Relay;
import dev.merapi.internal.primitive.Source;
import dev.merapi.internal.primitive.Stages;
import dev.merapi.internal.primitive.Storage;
import dev.merapi.internal.primitive.Stored;
import dev.merapi.internal.runtime.queue.Access;
import dev.merapi.kernel.DeviceComparator;
import dev.merapi.runtime.CommandQueue;
import java.util.List;
import java.util.Objects;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** The operations on two sorted ranges, alone or as the keys of values. */
@SuppressWarnings("serial") // lambdas are serializable only so that the compiler can find their code
public enum SetOperation {
    MERGE,
    UNION,
    INTERSECTION,
    DIFFERENCE,
    SYMMETRIC_DIFFERENCE;

    /** Keys with their values. The operations that keep nothing of the right side need none of its values. */
    public record Side<K, V>(DeviceRange<K> keys, @Nullable DeviceRange<V> values) {
        public static <K, V> Side<K, V> of(DeviceRange<K> keys, DeviceRange<V> values) {
            return new Side<>(keys, Objects.requireNonNull(values, "values"));
        }

        public static <K, V> Side<K, V> keysOnly(DeviceRange<K> keys) {
            return new Side<>(keys, null);
        }
    }

    /** Both sides as they are at one moment. */
    private record Inputs<T>(Operand<T> left, Operand<T> right, DeviceComparator<? super T> order) {
        static <T> Inputs<T> of(
                Call call, DeviceRange<T> left, DeviceRange<T> right, DeviceComparator<? super T> order) {
            return new Inputs<>(
                    call.reads(LazyRange.of(left).whole()),
                    call.reads(LazyRange.of(right).whole()),
                    Objects.requireNonNull(order, "order"));
        }

        static <K, V> Inputs<Pair<K, V>> of(
                Call call, Side<K, V> left, Side<K, V> right, DeviceComparator<? super K> order) {
            LazyRange<V> leftValues = LazyRange.of(Objects.requireNonNull(left.values));
            Operand<K> leftKeys = keys(left);
            Operand<V> a = leftValues.read(0, leftKeys.size());
            Operand<K> rightKeys = keys(right);
            Source<V> borrowed = a.source();
            // Both sides share a tile, so keys with no values take the first of the left. Nothing runs if that is
            // empty.
            Operand<V> b = right.values == null
                    ? a.with(_ -> borrowed.at(0))
                    : LazyRange.of(right.values).read(0, rightKeys.size());
            return new Inputs<>(
                    call.reads(leftKeys.with(a, Stages.paired(leftKeys.source(), a.source()))),
                    call.reads(rightKeys.with(b, Stages.paired(rightKeys.source(), b.source()))),
                    DeviceComparator.<Pair<K, V>, K>comparing(Pair::key, order));
        }

        private static <K> Operand<K> keys(Side<K, ?> side) {
            LazyRange<K> keys = LazyRange.of(side.keys);
            if (side.values == null) return keys.whole();
            return keys.read(
                    0, Ranges.commonSize(keys, LazyRange.of(side.values)).getAsLong());
        }

        <E> Destination<E> apart(Destination<E> target) {
            return target.apartFrom(left).apartFrom(right);
        }
    }

    public <T> DeviceVector<T> of(DeviceRange<T> left, DeviceRange<T> right, DeviceComparator<? super T> order) {
        return Call.get(left.queue(), call -> {
            Inputs<T> in = Inputs.of(call, left, right, order);
            return Results.packed(
                    call,
                    LazyRange.of(left).type(),
                    room(in),
                    target -> run(call, in, Destination.of(target).stored()));
        });
    }

    /** Writes to the front of a target, which for a merge must have exactly the result's size. */
    public <T> long into(
            DeviceRange<T> left, DeviceRange<T> right, DeviceComparator<? super T> order, DeviceSpan<T> target) {
        return sized(left.queue(), call -> {
            Inputs<T> in = Inputs.of(call, left, right, order);
            Destination<T> out = in.apart(Destination.of(target));
            return write(call, in, open(call, in, out), List.of(out));
        });
    }

    public <K, V> Keyed.Pairs<K, V> byKey(Side<K, V> left, Side<K, V> right, DeviceComparator<? super K> order) {
        return Call.get(left.keys.queue(), call -> {
            Inputs<Pair<K, V>> in = Inputs.of(call, left, right, order);
            return Results.packedPairs(
                    call,
                    LazyRange.of(left.keys).type(),
                    LazyRange.of(Objects.requireNonNull(left.values)).type(),
                    room(in),
                    (keys, values) -> run(
                            call,
                            in,
                            Columns.of(
                                    Destination.of(keys).stored(),
                                    Destination.of(values).stored())));
        });
    }

    /** As {@link #into}, with a target for the keys and one for the values. */
    public <K, V> long byKeyInto(
            Side<K, V> left,
            Side<K, V> right,
            DeviceComparator<? super K> order,
            DeviceSpan<K> keyTarget,
            DeviceSpan<V> valueTarget) {
        return sized(left.keys.queue(), call -> {
            Inputs<Pair<K, V>> in = Inputs.of(call, left, right, order);
            Destination<K> keys = in.apart(Destination.ofKeys(keyTarget));
            Destination<V> values = in.apart(Destination.ofValues(valueTarget, keys));
            return write(call, in, Columns.of(open(call, in, keys), open(call, in, values)), List.of(keys, values));
        });
    }

    /** A merge knows its size beforehand, and so can be recorded. */
    private long sized(CommandQueue queue, ToLongFunction<Call> body) {
        if (this != MERGE) return Call.get(queue, body::applyAsLong);
        long[] size = new long[1];
        Call.run(queue, call -> size[0] = body.applyAsLong(call));
        return size[0];
    }

    private <E> Stored<E> open(Call call, Inputs<?> in, Destination<E> out) {
        return this == MERGE ? call.writes(out.sized(room(in)), Access.OVERWRITE) : call.writes(out, Access.WRITE);
    }

    private <T> long write(Call call, Inputs<T> in, Storage<T> out, List<Destination<?>> targets) {
        long size = run(call, in, out);
        if (this == MERGE) {
            keepAllAfterFault(call, merging(in, out), out);
        } else {
            call.work().await();
            for (Destination<?> target : targets) call.packed(target, size);
        }
        return size;
    }

    /** A merge whose comparator has thrown leaves the left and then the right. */
    private static <T> void keepAllAfterFault(Call call, Merging<T> in, Storage<T> out) {
        if (!call.work().mayFault()) return;
        long copiers = Relay.copiers(call.work(), in.count());
        call.work().launch(copiers, thread -> {
            if (!Intrinsics.hasFaulted()) return;
            for (long i = thread.globalIndex(); i < in.count(); i += copiers)
                out.putUnchecked(
                        i, i < in.leftCount() ? in.left().at(i) : in.right().at(i - in.leftCount()));
        });
    }

    private long room(Inputs<?> in) {
        return this == INTERSECTION || this == DIFFERENCE ? in.left.size() : Sizes.sum(in.left.size(), in.right.size());
    }

    private <T> long run(Call call, Inputs<T> in, Storage<T> out) {
        long room = room(in);
        if (room == 0) return 0;
        if (this == MERGE) {
            call.primitives().merge(merging(in, out), out);
            return room;
        }
        Merging.Keeps keeps =
                new Merging.Keeps(this == UNION || this == INTERSECTION, this == UNION || this == SYMMETRIC_DIFFERENCE);
        return call.primitives().mergeSets(merging(in, out), keeps, out.clippedFor(room));
    }

    private static <T> Merging<T> merging(Inputs<T> in, Storage<T> out) {
        return new Merging<>(
                in.left.source(), in.left.size(), in.right.source(), in.right.size(), out.type(), in.order);
    }
}
