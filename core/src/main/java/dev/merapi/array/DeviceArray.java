package dev.merapi.array;

import dev.merapi.algorithm.DeviceRange;
import dev.merapi.algorithm.DeviceSpan;
import dev.merapi.error.ComputeException;
import dev.merapi.internal.algorithm.array.LazyArray;
import dev.merapi.kernel.DeviceBiFunction;
import dev.merapi.kernel.DeviceBinaryOperator;
import dev.merapi.kernel.DeviceFunction;

/**
 * A range with a shape of up to 8 axes, in row-major order. Every method that gives an array is lazy: views copy nothing, and
 * a chain of stages runs as one kernel when {@link #copyTo} or an operation on {@link #flat} needs its elements.
 *
 * {@snippet :
 * DeviceArray<Float> x = DeviceArray.of(values, rows, columns);
 * DeviceArray<Float> means = x.reduce(0, 0f, Float::sum).map(sum -> sum / rows);
 * x.zip(means, (value, mean) -> value - mean).copyTo(x);
 * }
 *
 * <p>A {@linkplain #reduce reduction} or a {@linkplain Matrices#multiply product} is computed whole, and at most once in each
 * operation that needs any of it. To read it often, store it first.
 *
 * <p>An array owns no memory: close the vector under it. An axis that it lacks is an {@link IndexOutOfBoundsException}.
 *
 * @param <T> the element type
 * @since 0.2.0
 */
public sealed interface DeviceArray<T> permits LazyArray {
    /**
     * {@return the elements of a range in a shape} With no axes, it has one element. It can be written if the range is a
     * {@link DeviceSpan}.
     *
     * @throws ComputeException {@code INVALID_SIZE} if the sizes' product is not the range's size, one is negative, or there
     *     are more than 8
     */
    static <T> DeviceArray<T> of(DeviceRange<T> range, long... shape) {
        return LazyArray.of(range, shape);
    }

    /** {@return a copy of the axes' sizes} */
    long[] shape();

    /** {@return the elements in row-major order} */
    DeviceRange<T> flat();

    /**
     * {@return a view with the last two axes swapped}
     *
     * @throws ComputeException {@code INVALID_SIZE} if it has fewer
     */
    DeviceArray<T> transposed();

    /**
     * {@return a view whose axis {@code i} is this one's {@code axes[i]}}
     *
     * @throws ComputeException {@code INVALID_VALUE} unless each axis is named once
     * @throws IndexOutOfBoundsException if a number is no axis
     */
    DeviceArray<T> permuted(int... axes);

    /**
     * {@return a view of the indices from {@code from} up to, but without, {@code to} along an axis}
     *
     * @throws IndexOutOfBoundsException if the axis lacks one of them
     */
    DeviceArray<T> slice(int axis, long from, long to);

    /**
     * {@return the same elements in row-major order, in another shape} Where NumPy would have to copy, as when it joins the axes of a
     * transposed array, the result is lazy and cannot be written.
     *
     * @throws ComputeException {@code INVALID_SIZE} as {@link #of} does
     */
    DeviceArray<T> reshaped(long... shape);

    /** {@return a function of each element} */
    <R> DeviceArray<R> map(DeviceFunction<? super T, ? extends R> function);

    /**
     * {@return a function of the elements at each place of two arrays} They are broadcast as in NumPy: the shapes are matched from
     * their last axes, and an axis that is missing or has size 1 repeats.
     *
     * @throws ComputeException {@code INVALID_SIZE} if the shapes do not fit
     */
    <U, R> DeviceArray<R> zip(DeviceArray<U> other, DeviceBiFunction<? super T, ? super U, ? extends R> function);

    /**
     * {@return the array without one axis, along which {@code initial} and the elements are combined in order} The operator need
     * only be associative. The bits repeat from run to run, and the rounding error does not grow as a plain loop's does.
     */
    DeviceArray<T> reduce(int axis, T initial, DeviceBinaryOperator<T> op);

    /**
     * Writes the elements to another array, to whose shape they are broadcast. It does not wait. The target may overlap what this
     * array reads: if a result would then overwrite what another needs, all go through scratch memory.
     *
     * @throws ComputeException {@code INVALID_SIZE} if the shapes do not fit; {@code INVALID_ACCESS} if the target is lazy
     */
    void copyTo(DeviceArray<T> target);

    /**
     * {@return one element} On the host it waits. A kernel can call it on a captured array that was made of spans by views, {@link #map}
     * and {@link #zip}.
     *
     * @param index one for each axis
     * @throws IndexOutOfBoundsException if any is outside its own axis
     * @throws ComputeException {@code INVALID_SIZE} if there are too many or too few
     */
    T get(long... index);

    /**
     * Writes one element, on the host or in a kernel. The index is checked as by {@link #get}.
     *
     * @throws ComputeException {@code INVALID_ACCESS} if this array is lazy
     */
    void set(long[] index, T value);

    /** Writes one element of an array with one axis. */
    default void set(long i, T value) {
        set(new long[] {i}, value);
    }

    /** Writes one element of an array with two axes. */
    default void set(long i, long j, T value) {
        set(new long[] {i, j}, value);
    }

    /** Writes one element of an array with three axes. */
    default void set(long i, long j, long k, T value) {
        set(new long[] {i, j, k}, value);
    }

    /** Writes one element of an array with four axes. */
    default void set(long i, long j, long k, long l, T value) {
        set(new long[] {i, j, k, l}, value);
    }
}
