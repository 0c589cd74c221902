package dev.merapi.kernel;

import java.io.Serializable;
import java.util.Objects;

/**
 * A function that can run on a device.
 *
 * @param <T> the argument's type
 * @param <R> the result's type
 */
@FunctionalInterface
public interface DeviceFunction<T, R> extends Serializable {
    /** {@return the result for {@code value}} */
    R apply(T value);

    /** {@return a function that applies this one and then {@code after}} */
    default <V> DeviceFunction<T, V> andThen(DeviceFunction<? super R, ? extends V> after) {
        Objects.requireNonNull(after, "after");
        return value -> after.apply(apply(value));
    }

    /** {@return a function that applies {@code before} and then this one} */
    default <V> DeviceFunction<V, R> compose(DeviceFunction<? super V, ? extends T> before) {
        Objects.requireNonNull(before, "before");
        return value -> apply(before.apply(value));
    }

    /** {@return the function that returns its argument} */
    static <T> DeviceFunction<T, T> identity() {
        return value -> value;
    }
}
