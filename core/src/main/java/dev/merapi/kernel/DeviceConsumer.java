package dev.merapi.kernel;

import java.io.Serializable;
import java.util.Objects;

/**
 * An action that can run on a device.
 *
 * @param <T> the argument's type
 */
@FunctionalInterface
public interface DeviceConsumer<T> extends Serializable {
    /** Acts on {@code value}. */
    void accept(T value);

    /** {@return an action that does this one and then {@code after}} */
    default DeviceConsumer<T> andThen(DeviceConsumer<? super T> after) {
        Objects.requireNonNull(after, "after");
        return value -> {
            accept(value);
            after.accept(value);
        };
    }
}
