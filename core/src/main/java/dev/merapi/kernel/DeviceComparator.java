package dev.merapi.kernel;

import dev.merapi.internal.kernel.order.ChainedOrder;
import dev.merapi.internal.kernel.order.KeyOrder;
import dev.merapi.internal.kernel.order.NaturalOrder;
import dev.merapi.internal.kernel.order.ReversedOrder;
import java.io.Serializable;
import java.util.Objects;

/**
 * An order that can run on a device.
 *
 * @param <T> the type that is compared
 */
@FunctionalInterface
public interface DeviceComparator<T> extends Serializable {
    /** {@return a negative number, zero or a positive number as {@code a} comes before, with or after {@code b}} */
    int compare(T a, T b);

    /** {@return the opposite order} */
    default DeviceComparator<T> reversed() {
        return new ReversedOrder<>(this);
    }

    /** {@return this order, with ties decided by {@code other}} */
    default DeviceComparator<T> thenComparing(DeviceComparator<? super T> other) {
        Objects.requireNonNull(other, "other");
        return new ChainedOrder<>(this, other);
    }

    /** {@return this order, with ties decided by the natural order of a key} */
    default <K extends Comparable<? super K>> DeviceComparator<T> thenComparing(
            DeviceFunction<? super T, ? extends K> key) {
        return thenComparing(DeviceComparator.<T, K>comparing(key));
    }

    /** {@return the natural order of a key} */
    static <T, K extends Comparable<? super K>> DeviceComparator<T> comparing(
            DeviceFunction<? super T, ? extends K> key) {
        return DeviceComparator.<T, K>comparing(key, DeviceComparator.<K>naturalOrder());
    }

    /** {@return the given order of a key} */
    static <T, K> DeviceComparator<T> comparing(
            DeviceFunction<? super T, ? extends K> key, DeviceComparator<? super K> order) {
        Objects.requireNonNull(key, "key");
        Objects.requireNonNull(order, "order");
        return new KeyOrder<T, K>(key, order);
    }

    /** {@return the order of {@code compareTo}} */
    static <T extends Comparable<? super T>> DeviceComparator<T> naturalOrder() {
        return new NaturalOrder<>();
    }

    /** {@return the opposite of the order of {@code compareTo}} */
    static <T extends Comparable<? super T>> DeviceComparator<T> reverseOrder() {
        return new ReversedOrder<T>(new NaturalOrder<>());
    }
}
