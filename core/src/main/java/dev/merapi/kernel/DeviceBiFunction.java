package dev.merapi.kernel;

import java.io.Serializable;
import java.util.Objects;

/**
 * A function of two arguments that can run on a device.
 *
 * @param <T> the first argument's type
 * @param <U> the second argument's type
 * @param <R> the result's type
 */
@FunctionalInterface
public interface DeviceBiFunction<T, U, R> extends Serializable {
    /** {@return the result for the two arguments} */
    R apply(T first, U second);

    /** {@return a function that applies this one and then {@code after}} */
    default <V> DeviceBiFunction<T, U, V> andThen(DeviceFunction<? super R, ? extends V> after) {
        Objects.requireNonNull(after, "after");
        return (first, second) -> after.apply(apply(first, second));
    }
}
