package dev.merapi.internal.algorithm;

import dev.merapi.algorithm.DeviceSpan;
import dev.merapi.algorithm.DeviceVector;
import dev.merapi.algorithm.Keyed;
import dev.merapi.internal.kernel.ElementType;
import dev.merapi.internal.runtime.RuntimeContext;
import dev.merapi.runtime.CommandQueue;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.ToLongBiFunction;
import java.util.function.ToLongFunction;

/** Makes the new vectors that operations give, and frees them if the operation fails. */
final class Results {
    /** A result whose size is unknown gets room for its largest size, if that is at most this part of all memory. */
    private static final int SPECULATION_DIVISOR = 8;

    /** A result moves to smaller memory if it fills less than this part, and that frees a worthwhile amount. */
    private static final int SPARSE_DIVISOR = 4;

    private static final long WORTH_FREEING_BYTES = 4 << 20;

    private Results() {}

    /** A vector all of which {@code writer} sets. */
    static <T> DeviceVector<T> filled(
            CommandQueue queue, ElementType<T> type, long size, Consumer<DeviceSpan<T>> writer) {
        return packed(queue, type, size, target -> {
            writer.accept(target);
            return size;
        });
    }

    /** How many elements to allocate for a result of at most {@code most}. Counting them costs a pass. */
    static long room(CommandQueue queue, int elementBytes, long most, LongSupplier exact) {
        long affordable = RuntimeContext.of(queue.context()).info().totalBytes() / SPECULATION_DIVISOR / elementBytes;
        return most <= affordable ? most : exact.getAsLong();
    }

    /** A vector of as many elements as {@code writer} says that it has set, at the front of {@code room}. */
    static <T> DeviceVector<T> packed(
            CommandQueue queue, ElementType<T> type, long room, ToLongFunction<DeviceSpan<T>> writer) {
        OwnedSpan<T> vector = OwnedSpan.unset(queue, type, room);
        boolean given = false;
        try {
            long size = writer.applyAsLong(vector);
            if (size < room) vector.resize(size);
            given = size >= room / SPARSE_DIVISOR || (room - size) * type.bytes() < WORTH_FREEING_BYTES;
            return given ? vector : vector.toVector();
        } finally {
            if (!given) vector.close();
        }
    }

    /** Two vectors, as {@link #packed} makes one. */
    static <K, V> Keyed.Pairs<K, V> packedPairs(
            CommandQueue queue,
            ElementType<K> keyType,
            ElementType<V> valueType,
            long room,
            ToLongBiFunction<DeviceSpan<K>, DeviceSpan<V>> writer) {
        List<DeviceVector<V>> values = new ArrayList<>(1);
        try {
            DeviceVector<K> keys = packed(queue, keyType, room, keyTarget -> {
                values.add(packed(queue, valueType, room, valueTarget -> writer.applyAsLong(keyTarget, valueTarget)));
                return values.getFirst().size();
            });
            return new VectorPair<>(keys, values.removeFirst());
        } finally {
            values.forEach(DeviceVector::close);
        }
    }
}
