package dev.merapi.internal.primitive;

import dev.merapi.internal.kernel.ElementType;
import dev.merapi.kernel.DeviceFunction;

/**
 * A radix key that has been taken from its element, in the narrowest type that holds it. A sort of these with indices
 * leaves the elements where they are.
 */
@SuppressWarnings("serial") // lambdas are serializable only so that the compiler can find their code
public record KeyBits<T, K extends Number>(DeviceFunction<T, K> of, ElementType<K> type, int bytes) {
    public static <T> KeyBits<T, ?> narrowest(DeviceFunction<T, Long> key, int bytes) {
        if (bytes > Integer.BYTES) return new KeyBits<>(key, ElementType.LONG, bytes);
        return new KeyBits<T, Integer>(element -> key.apply(element).intValue(), ElementType.INT, bytes);
    }

    public <I> void sort(Primitives primitives, Columns<K, I> pairs) {
        primitives.radixSort(pairs, pairs.size(), pair -> pair.key().longValue(), bytes);
    }
}
