package dev.merapi.kernel;

import java.io.Serializable;

/**
 * An action on two values that can run on a device.
 *
 * @param <T> the first argument's type
 * @param <U> the second argument's type
 * @since 0.2.0
 */
@FunctionalInterface
public interface DeviceBiConsumer<T, U> extends Serializable {
    /** Acts on {@code first} and {@code second}. */
    void accept(T first, U second);
}
