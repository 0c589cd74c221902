package dev.merapi.algorithm;

import dev.merapi.internal.algorithm.query.OwnedSet;

/**
 * A hash set in device memory, which never changes and has no order. {@link DeviceStream#toSet} makes one.
 *
 * {@snippet :
 * try (DeviceSet<Integer> open = stores.map(Store::id).toSet()) {
 *     long strays = sales.filter(s -> !open.contains(s.store())).count();
 * }
 * }
 *
 * <p>Its elements compare, and its memory lives, as a {@link DeviceMap}'s keys and memory do. A lambda that captures a set
 * can call its {@link #contains} and {@link #size} on the device.
 *
 * @param <T> the element type
 * @since 0.2.0
 */
public sealed interface DeviceSet<T> extends AutoCloseable permits OwnedSet {
    /** {@return the number of elements} */
    long size();

    /** {@return whether the set has an element} On the host it runs a kernel and waits. */
    boolean contains(T element);

    /** {@return the elements, lazily} Their order is the same at each use of this set, and differs between sets. */
    DeviceStream<T> elements();

    /** Frees the memory after the queued work that uses it. Closing again does nothing, and {@link #size()} still answers. */
    @Override
    void close();
}
