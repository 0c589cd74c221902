package dev.merapi.kernel;

import java.io.Serializable;

/**
 * A function of three arguments that can run on a device.
 *
 * @param <T> the first argument's type
 * @param <U> the second argument's type
 * @param <V> the third argument's type
 * @param <R> the result's type
 */
@FunctionalInterface
public interface DeviceTriFunction<T, U, V, R> extends Serializable {
    /** {@return the result for the three arguments} */
    R apply(T first, U second, V third);
}
