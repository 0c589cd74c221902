package dev.merapi.internal.algorithm;

import dev.merapi.error.ComputeException;
import dev.merapi.error.ErrorCode;
import dev.merapi.internal.compile.ResultTypes;
import dev.merapi.internal.kernel.ElementType;
import dev.merapi.internal.kernel.KeyOrder;
import dev.merapi.internal.kernel.NaturalOrder;
import dev.merapi.internal.kernel.Pointer;
import dev.merapi.internal.kernel.Region;
import dev.merapi.internal.kernel.ReversedOrder;
import dev.merapi.internal.kernel.Scalar;
import dev.merapi.internal.primitive.Primitives.DistinctKey;
import dev.merapi.internal.primitive.Storage;
import dev.merapi.kernel.DeviceComparator;
import dev.merapi.kernel.DeviceFunction;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * An order, with the radix key that gives the same order if it has one.
 *
 * @param key gives bits whose low {@code keyBytes} bytes, taken as unsigned, ascend with the elements
 */
@SuppressWarnings("serial") // lambdas are serializable only so that the compiler can find their code
record Ordering<T>(
        DeviceComparator<? super T> order, @Nullable DeviceFunction<T, Long> key, int keyBytes) {
    static <T> Ordering<T> of(DeviceComparator<? super T> order, ElementType<T> type) {
        Objects.requireNonNull(order, "order");
        if (order instanceof NaturalOrder) return natural(order, type);
        if (order instanceof ReversedOrder<? super T> reversed)
            return Ordering.<T>of(reversed.order(), type).reversed();
        return order instanceof KeyOrder<? super T, ?> byKey ? byKey(byKey, type) : new Ordering<>(order, null, 0);
    }

    private static <T> Ordering<T> natural(DeviceComparator<? super T> order, ElementType<T> type) {
        Scalar scalar = type.scalar();
        if (scalar != null) return new Ordering<>(order, bitsOf(scalar), scalar.bytes());
        if (Comparable.class.isAssignableFrom(type.javaClass())) return new Ordering<>(order, null, 0);
        throw new ComputeException(
                ErrorCode.UNSUPPORTED_TYPE,
                type + " has no natural order: make it Comparable, or sort with a key or a comparator");
    }

    private static <T, K> Ordering<T> byKey(KeyOrder<? super T, K> byKey, ElementType<T> type) {
        Pointer<T> specimen = Pointer.global(type, Region.NONE, 0, 0);
        DeviceFunction<? super T, ? extends K> key = byKey.key();
        DeviceFunction<Long, K> probe = index -> key.apply(specimen.getUnchecked(index));
        ElementType<K> keyType;
        try {
            keyType = ResultTypes.<K>of(probe);
        } catch (ComputeException e) {
            // A key that cannot be stored, such as an enum, can still be compared.
            if (e.code() != ErrorCode.UNSUPPORTED_TYPE) throw e;
            return new Ordering<>(byKey, null, 0);
        }
        Ordering<T> ordering = Ordering.<K>of(byKey.order(), keyType).by(key);
        // A radix sort counts the keys and then asks for them again, and would lose elements if they had changed.
        return ResultTypes.repeats(probe) ? ordering : new Ordering<>(byKey, null, 0);
    }

    private static <T> DeviceFunction<T, Long> bitsOf(Scalar scalar) {
        return switch (scalar) {
            case BOOLEAN -> value -> (Boolean) value ? 1L : 0L;
            case BYTE -> (DistinctKey<T>) value -> unsigned((Byte) value - Byte.MIN_VALUE);
            case SHORT -> (DistinctKey<T>) value -> unsigned((Short) value - Short.MIN_VALUE);
            case CHAR -> (DistinctKey<T>) value -> unsigned((Character) value);
            case INT -> (DistinctKey<T>) value -> unsigned((Integer) value ^ Integer.MIN_VALUE);
            case LONG -> (DistinctKey<T>) value -> (Long) value ^ Long.MIN_VALUE;
            // All NaNs get the same bits. Negative numbers are inverted, and the others get the top bit.
            case FLOAT ->
                value -> {
                    int bits = Float.floatToIntBits((Float) value);
                    return unsigned(bits ^ ((bits >> (Integer.SIZE - 1)) | Integer.MIN_VALUE));
                };
            case DOUBLE ->
                value -> {
                    long bits = Double.doubleToLongBits((Double) value);
                    return bits ^ ((bits >> (Long.SIZE - 1)) | Long.MIN_VALUE);
                };
        };
    }

    private static long unsigned(int bits) {
        return Integer.toUnsignedLong(bits);
    }

    private Ordering<T> reversed() {
        DeviceFunction<T, Long> bits = key;
        if (bits == null) return new Ordering<>(order.reversed(), null, 0);
        DistinctKey<T> inverted = value -> ~bits.apply(value);
        return new Ordering<>(
                order.reversed(), bits instanceof DistinctKey ? inverted : value -> ~bits.apply(value), keyBytes);
    }

    /** The order of other elements by a part of them. */
    <E> Ordering<E> by(DeviceFunction<? super E, ? extends T> part) {
        DeviceFunction<T, Long> bits = key;
        return new Ordering<>(
                new KeyOrder<E, T>(part, order),
                bits == null ? null : element -> bits.apply(part.apply(element)),
                keyBytes);
    }

    void sort(Call call, Storage<T> data, long count) {
        if (count < 2) return;
        if (key != null) call.primitives().radixSort(data, count, key, keyBytes);
        else call.primitives().mergeSort(data, count, order);
    }
}
