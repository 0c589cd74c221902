package dev.merapi.kernel;

import java.io.Serializable;
import java.util.Objects;

/**
 * A test that can run on a device.
 *
 * @param <T> the argument's type
 */
@FunctionalInterface
public interface DevicePredicate<T> extends Serializable {
    /** {@return whether {@code value} passes} */
    boolean test(T value);

    /** {@return a test that passes when this one and then {@code other} pass} */
    default DevicePredicate<T> and(DevicePredicate<? super T> other) {
        Objects.requireNonNull(other, "other");
        return value -> test(value) && other.test(value);
    }

    /** {@return a test that passes when this one or else {@code other} passes} */
    default DevicePredicate<T> or(DevicePredicate<? super T> other) {
        Objects.requireNonNull(other, "other");
        return value -> test(value) || other.test(value);
    }

    /** {@return the opposite test} */
    default DevicePredicate<T> negate() {
        return value -> !test(value);
    }

    /** {@return the opposite of {@code test}} */
    static <T> DevicePredicate<T> not(DevicePredicate<? super T> test) {
        Objects.requireNonNull(test, "test");
        return value -> !test.test(value);
    }
}
