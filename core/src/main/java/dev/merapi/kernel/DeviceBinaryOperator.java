package dev.merapi.kernel;

import java.util.Objects;

/**
 * An operation on two values of one type that can run on a device.
 *
 * @param <T> the type of the operands and the result
 */
@FunctionalInterface
public interface DeviceBinaryOperator<T> extends DeviceBiFunction<T, T, T> {
    /** {@return the operator that gives the lesser operand, and the first of two equal ones} */
    static <T> DeviceBinaryOperator<T> minBy(DeviceComparator<? super T> comparator) {
        Objects.requireNonNull(comparator, "comparator");
        return (a, b) -> comparator.compare(a, b) <= 0 ? a : b;
    }

    /** {@return the operator that gives the greater operand, and the first of two equal ones} */
    static <T> DeviceBinaryOperator<T> maxBy(DeviceComparator<? super T> comparator) {
        Objects.requireNonNull(comparator, "comparator");
        return (a, b) -> comparator.compare(a, b) >= 0 ? a : b;
    }
}
