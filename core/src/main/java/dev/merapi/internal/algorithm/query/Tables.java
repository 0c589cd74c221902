package dev.merapi.internal.algorithm.query;

import dev.merapi.algorithm.DeviceMap;
import dev.merapi.algorithm.DeviceSet;
import dev.merapi.algorithm.DeviceVector;
import dev.merapi.error.ComputeException;
import dev.merapi.error.ErrorCode;
import dev.merapi.internal.algorithm.Call;
import dev.merapi.internal.algorithm.FusedStream;
import dev.merapi.internal.algorithm.LazyRange;
import dev.merapi.internal.algorithm.LazyStream;
import dev.merapi.internal.algorithm.Operand;
import dev.merapi.internal.algorithm.Transfers;
import dev.merapi.internal.compile.Anatomies;
import dev.merapi.internal.kernel.Pointer;
import dev.merapi.internal.kernel.element.ElementType;
import dev.merapi.internal.primitive.Pair;
import dev.merapi.internal.primitive.Source;
import dev.merapi.internal.primitive.Stages;
import dev.merapi.internal.primitive.hash.TableBuilder;
import dev.merapi.internal.primitive.hash.table.HashTable;
import dev.merapi.internal.runtime.memory.Memory;
import dev.merapi.internal.runtime.memory.RuntimeAllocation;
import dev.merapi.kernel.DeviceBinaryOperator;
import dev.merapi.kernel.DeviceFunction;
import dev.merapi.runtime.CommandQueue;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.LongFunction;

/** Makes hash tables: the maps and sets that users get, and those that a stage needs during one call. */
@SuppressWarnings("serial") // lambdas are serializable only so that the compiler can find their code
public final class Tables {
    private Tables() {}

    public static <T, K, V> OwnedMap<K, V> groupBy(
            LazyStream<T> in,
            DeviceFunction<? super T, ? extends K> key,
            DeviceFunction<? super T, ? extends V> value,
            DeviceBinaryOperator<V> merge) {
        return grouped("map", in, key, value, merge);
    }

    private static <T, K, V> OwnedMap<K, V> grouped(
            String noun,
            LazyStream<T> in,
            DeviceFunction<? super T, ? extends K> key,
            DeviceFunction<? super T, ? extends V> value,
            DeviceBinaryOperator<V> merge) {
        ElementType<K> keyType = in.resultOf(key);
        ElementType<V> valueType = in.resultOf(value);
        DeviceFunction<T, Pair<K, V>> entry = element -> new Pair<>(
                Objects.requireNonNull(key.apply(element), HashTable.NULL_KEY),
                Objects.requireNonNull(value.apply(element), "the value function of groupBy returned null"));
        return Call.get(in.queue(), call -> {
            FusedStream<T> fused = in.fused(call);
            Operand<T> elements = call.reads(fused.whole());
            Operand<Pair<K, V>> rows = elements.with(Stages.mapped(elements.source(), entry));
            // Of keys with an equals of their own, the first must stay.
            boolean mayThin = !(fused instanceof LazyRange)
                    && Thinning.mayPay(call, rows)
                    && keyType.bytes() + valueType.bytes() <= ElementType.MAX_BYTES / 2
                    && Anatomies.hasPlainEquals(keyType);
            Operand<Pair<K, V>> few = mayThin ? Thinning.of(call, rows, Pair.typeOf(keyType, valueType)) : null;
            return owned(
                    call,
                    noun,
                    few != null ? few : rows,
                    few != null ? keysOf(few) : Stages.mapped(elements.source(), key),
                    keyType,
                    valueType,
                    builder -> builder.grouped(merge));
        });
    }

    public static <T> DeviceSet<T> toSet(LazyStream<T> in) {
        return new OwnedSet<>(grouped("set", in, element -> element, _ -> new OwnedSet.Present(), (first, _) -> first));
    }

    public static <K, V> DeviceMap<K, V> upload(
            CommandQueue queue, Class<K> keyType, Class<V> valueType, Map<? extends K, ? extends V> map) {
        List<K> keyList = new ArrayList<>(map.size());
        List<V> valueList = new ArrayList<>(map.size());
        map.forEach((key, value) -> {
            keyList.add(Objects.requireNonNull(key, "a key of the map is null"));
            valueList.add(Objects.requireNonNull(value, "a value of the map is null"));
        });
        try (DeviceVector<K> keys = Transfers.upload(queue, keyType, keyList);
                DeviceVector<V> values = Transfers.upload(queue, valueType, valueList)) {
            return Call.get(queue, call -> {
                Operand<Pair<K, V>> rows =
                        call.reads(LazyRange.of(keys).pairedWith(values).whole());
                OwnedMap<K, V> result = owned(
                        call,
                        "map",
                        rows,
                        keysOf(rows),
                        ElementType.of(keyType),
                        ElementType.of(valueType),
                        TableBuilder::indexed);
                if (result.size() == rows.size()) return result;
                throw new ComputeException(
                        ErrorCode.INVALID_VALUE,
                        "the map has " + rows.size() + " keys, but only " + result.size()
                                + " of them differ by equals");
            });
        }
    }

    private static <K, V> OwnedMap<K, V> owned(
            Call call,
            String noun,
            Operand<Pair<K, V>> rows,
            Source<K> keys,
            ElementType<K> keyType,
            ElementType<V> valueType,
            Function<TableBuilder<K, V>, HashTable<K, V>> build) {
        boolean hasText = keyType.holdsText() || valueType.holdsText();
        List<RuntimeAllocation<Byte>> tries = new ArrayList<>();
        HashTable<K, V> table = build.apply(builder(call, rows, keys, keyType, valueType, bytes -> {
            if (!tries.isEmpty()) call.work().atEnd(tries.getLast()::close);
            tries.add(call.work().create(ElementType.BYTE, bytes));
            if (hasText) {
                tries.getLast().holdText();
                // The free slots must not seem to keep text.
                call.work().zero(Memory.operand(tries.getLast().pointer(), bytes), bytes);
            }
            return Memory.operand(tries.getLast().pointer(), bytes);
        }));
        RuntimeAllocation<Byte> memory = tries.getLast();
        memory.setNoun(noun);
        if (hasText) memory.holdText().setExtent(table.strings());
        return new OwnedMap<>(call.queue(), memory, table.at(memory.pointer()));
    }

    /** The builder of a table in scratch memory. The caller has declared the rows. */
    static <K, V> TableBuilder<K, V> temporary(
            Call call, Operand<Pair<K, V>> rows, ElementType<K> keyType, ElementType<V> valueType) {
        return builder(
                call,
                rows,
                keysOf(rows),
                keyType,
                valueType,
                bytes -> call.work().scratch(ElementType.BYTE, bytes));
    }

    private static <K, V> Source<K> keysOf(Operand<Pair<K, V>> rows) {
        return Stages.mapped(rows.source(), Pair::key);
    }

    private static <K, V> TableBuilder<K, V> builder(
            Call call,
            Operand<Pair<K, V>> rows,
            Source<K> keys,
            ElementType<K> keyType,
            ElementType<V> valueType,
            LongFunction<Pointer<Byte>> memory) {
        return new TableBuilder<>(
                call.work(), call.primitives(), rows.source(), keys, rows.size(), keyType, valueType, memory);
    }
}
