package dev.merapi.algorithm;

import dev.merapi.error.ComputeException;
import dev.merapi.internal.algorithm.query.OwnedMap;
import dev.merapi.internal.algorithm.query.Tables;
import dev.merapi.runtime.Context;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A hash map in device memory, which never changes and has no order. {@link DeviceStream#groupBy} makes one.
 *
 * {@snippet :
 * try (DeviceMap<Integer, Long> rebates = DeviceMap.of(gpu, int.class, long.class, Map.of(7, 100L))) {
 *     long total = sales.sumExact(s -> s.cents() - rebates.getOrDefault(s.store(), 0L));
 * }
 * }
 *
 * <p>Keys are any element type, and compare as {@code equals} does: so all NaNs are one key, and {@code -0.0} is not
 * {@code 0.0}. A lambda that captures a map can call its {@link #get}, {@link #getOrDefault}, {@link #containsKey} and
 * {@link #size} on the device. On the host each of the first three runs a kernel and waits, so use {@link #toMap} for many keys.
 *
 * <p>The memory lives until the map or its context is closed, or until nothing reaches it.
 *
 * @param <K> the keys' element type
 * @param <V> the values' element type
 * @since 0.2.0
 */
public sealed interface DeviceMap<K, V> extends AutoCloseable permits OwnedMap {
    /**
     * A key with its value.
     *
     * @param <K> the key's type
     * @param <V> the value's type
     * @param key the key
     * @param value its value
     * @since 0.2.0
     */
    record Entry<K, V>(K key, V value) {}

    /**
     * {@return a copy of a map, on the context's default queue}
     *
     * @throws ComputeException {@code UNSUPPORTED_TYPE} unless both types are element types; {@code INVALID_VALUE} if two
     *     keys are equal, as they may be in a map that does not go by {@code equals}
     */
    static <K, V> DeviceMap<K, V> of(
            Context context, Class<K> keyType, Class<V> valueType, Map<? extends K, ? extends V> map) {
        return Tables.upload(context.queue(), keyType, valueType, map);
    }

    /** {@return the number of keys} */
    long size();

    /** {@return the value of a key, or null if the map lacks the key} */
    @SuppressWarnings("exports") // users need not have the annotations
    @Nullable
    V get(K key);

    /** {@return the value of a key, or {@code otherwise} if the map lacks the key} */
    V getOrDefault(K key, V otherwise);

    /** {@return whether the map has a key} */
    boolean containsKey(K key);

    /** {@return the entries, lazily} Their order is the same at each use of this map, and differs between maps. */
    DeviceStream<Entry<K, V>> entries();

    /**
     * {@return the entries in an unmodifiable map on the host}
     *
     * @throws ComputeException {@code INVALID_SIZE} for more entries than an array can hold
     */
    Map<K, V> toMap();

    /** Frees the memory after the queued work that uses it. Closing again does nothing, and {@link #size()} still answers. */
    @Override
    void close();
}
