package dev.merapi.internal.primitive;

import dev.merapi.internal.kernel.ElementType;
import java.util.List;

/** Two values that travel through a primitive as one element. */
public record Pair<K, V>(K key, V value) {
    public static <K, V> ElementType<Pair<K, V>> typeOf(ElementType<K> key, ElementType<V> value) {
        return generic(Pair.class, key, value);
    }

    /** The type of a generic record. The caller vouches that the component types are those of {@code R}. */
    @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"}) // no class names a generic type
    public static <R> ElementType<R> generic(Class<? super R> record, ElementType<?>... components) {
        return (ElementType<R>) ElementType.record(record, List.of(components));
    }
}
