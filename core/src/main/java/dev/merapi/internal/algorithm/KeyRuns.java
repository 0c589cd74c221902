package dev.merapi.internal.algorithm;

import dev.merapi.algorithm.DeviceRange;
import dev.merapi.algorithm.DeviceSpan;
import dev.merapi.algorithm.DeviceVector;
import dev.merapi.algorithm.Keyed;
import dev.merapi.internal.kernel.ElementType;
import dev.merapi.internal.primitive.Pair;
import dev.merapi.internal.primitive.Primitives;
import dev.merapi.internal.primitive.Source;
import dev.merapi.internal.primitive.Stages;
import dev.merapi.kernel.DeviceBiPredicate;
import dev.merapi.kernel.DeviceBinaryOperator;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The operations on runs of equal keys. */
public final class KeyRuns<K, V> {
    private static final ElementType<Boolean> FLAG = ElementType.of(boolean.class);

    private final LazyRange<K> keys;
    private final LazyRange<V> values;
    private final DeviceBiPredicate<? super K, ? super K> equal;
    private final long size;

    private KeyRuns(LazyRange<K> keys, LazyRange<V> values, DeviceBiPredicate<? super K, ? super K> equal) {
        this.keys = keys;
        this.values = values;
        this.equal = equal;
        this.size = Sizes.same(keys.size(), values.size());
    }

    public static <K, V> KeyRuns<K, V> of(
            DeviceRange<K> keys, DeviceRange<V> values, DeviceBiPredicate<? super K, ? super K> equal) {
        return new KeyRuns<>(LazyRange.of(keys), LazyRange.of(values), Objects.requireNonNull(equal, "equal"));
    }

    public Keyed.Pairs<K, V> reduce(DeviceBinaryOperator<V> op) {
        ElementType<K> keyType = keys.type();
        ElementType<V> valueType = values.type();
        long room = Results.room(
                keys.queue(),
                keyType.bytes() + valueType.bytes(),
                size,
                () -> keys.unique(equal).count());
        return Results.packedPairs(
                keys.queue(), keyType, valueType, room, (keyTarget, valueTarget) -> reduce(op, keyTarget, valueTarget));
    }

    public long reduce(DeviceBinaryOperator<V> op, DeviceSpan<K> keyTarget, DeviceSpan<V> valueTarget) {
        Objects.requireNonNull(op, "op");
        Operand<K> keysIn = keys.read(0, size);
        Operand<V> valuesIn = values.read(0, size);
        Target<K> keysOut = Target.of(keyTarget).apartFrom(keysIn).apartFrom(valuesIn);
        Target<V> valuesOut =
                Target.of(valueTarget).apartFrom(keysIn).apartFrom(valuesIn).apartFrom(keysOut);
        if (size == 0) return 0;
        Primitives.Runs<K, V> runs = new Primitives.Runs<>(
                keysIn.source(),
                keysOut.stored().type(),
                equal,
                valuesIn.source(),
                valuesOut.stored().type(),
                (a, b) -> Objects.requireNonNull(op.apply(a, b)));
        try (Call call = Call.on(keys.queue(), keysIn, valuesIn, keysOut, valuesOut)) {
            long count = call.primitives().reduceRuns(runs, size, keysOut.clippedFor(size), valuesOut.clippedFor(size));
            keysOut.requireRoomFor(count);
            valuesOut.requireRoomFor(count);
            return count;
        }
    }

    /** An exclusive scan from {@code initial}, or an inclusive one if that is null. */
    public DeviceVector<V> scan(@Nullable V initial, DeviceBinaryOperator<V> op) {
        return Results.filled(keys.queue(), values.type(), size, target -> scan(initial, op, target));
    }

    /** One scan of values that are each paired with whether the sum starts anew with them. */
    public void scan(@Nullable V initial, DeviceBinaryOperator<V> op, DeviceSpan<V> target) {
        Objects.requireNonNull(op, "op");
        Operand<K> keysIn = keys.read(0, size);
        Operand<V> valuesIn = values.read(0, size);
        Target<V> out = Target.of(target).sized(size).apartFrom(keysIn).inStepWith(valuesIn);
        if (size == 0) return;
        Source<Pair<Boolean, V>> flagged = initial == null
                ? Stages.paired(Stages.heads(keysIn.source(), equal), valuesIn.source())
                : restartingAfterRuns(keysIn.source(), valuesIn.source(), initial);
        try (Call call = Call.on(keys.queue(), keysIn, valuesIn, out)) {
            call.primitives()
                    .scan(
                            flagged,
                            size,
                            Pair.typeOf(FLAG, out.stored().type()),
                            initial == null ? null : new Pair<>(true, initial),
                            (a, b) -> b.key()
                                    ? b
                                    : new Pair<>(a.key(), Objects.requireNonNull(op.apply(a.value(), b.value()))),
                            Stages.into(out.stored(), Pair::value));
        }
    }

    /** No result of an exclusive scan needs a run's last value, so the next run's initial value takes its place. */
    private Source<Pair<Boolean, V>> restartingAfterRuns(Source<K> keySource, Source<V> valueSource, V initial) {
        long last = size - 1;
        DeviceBiPredicate<? super K, ? super K> same = equal;
        Source<Boolean> tails = index -> index == last || !same.test(keySource.at(index), keySource.at(index + 1));
        return Stages.zipped(tails, valueSource, (tail, value) -> new Pair<>(tail, tail ? initial : value));
    }
}
