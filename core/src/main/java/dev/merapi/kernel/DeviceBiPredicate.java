package dev.merapi.kernel;

import java.io.Serializable;
import java.util.Objects;

/**
 * A test of two arguments that can run on a device.
 *
 * @param <T> the first argument's type
 * @param <U> the second argument's type
 */
@FunctionalInterface
public interface DeviceBiPredicate<T, U> extends Serializable {
    /** {@return whether the two arguments pass} */
    boolean test(T first, U second);

    /** {@return a test that passes when this one and then {@code other} pass} */
    default DeviceBiPredicate<T, U> and(DeviceBiPredicate<? super T, ? super U> other) {
        Objects.requireNonNull(other, "other");
        return (a, b) -> test(a, b) && other.test(a, b);
    }

    /** {@return a test that passes when this one or else {@code other} passes} */
    default DeviceBiPredicate<T, U> or(DeviceBiPredicate<? super T, ? super U> other) {
        Objects.requireNonNull(other, "other");
        return (a, b) -> test(a, b) || other.test(a, b);
    }

    /** {@return the opposite test} */
    default DeviceBiPredicate<T, U> negate() {
        return (a, b) -> !test(a, b);
    }
}
