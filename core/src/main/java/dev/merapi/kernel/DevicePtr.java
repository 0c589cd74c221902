package dev.merapi.kernel;

import dev.merapi.internal.kernel.ElementType;
import dev.merapi.internal.kernel.Pointer;
import dev.merapi.internal.kernel.Region;

/**
 * A position in device memory that knows its bounds. It works in kernels, and on the host, where each access waits
 * for queued work. Two pointers are equal when their element types and addresses are.
 *
 * {@snippet :
 * DevicePtr<Float> x = vector.pointer();
 * queue.launch(Grid.of(vector.size()), t -> x.set(t.globalIndex(), 1f));
 * }
 *
 * @param <T> the element type: a primitive's box, or a record of primitives and such records
 */
public sealed interface DevicePtr<T> permits Pointer {
    /** {@return the pointer at address 0, through which nothing can be reached} */
    static <T> DevicePtr<T> ofNull(Class<T> type) {
        return Pointer.global(ElementType.of(type), Region.NONE, 0, 0);
    }

    /**
     * {@return the element that lies {@code index} places from here} The index may be negative.
     *
     * @throws IndexOutOfBoundsException if that place is out of bounds
     */
    T get(long index);

    /**
     * Writes the element that lies {@code index} places from here. The index may be negative.
     *
     * @throws IndexOutOfBoundsException if that place is out of bounds
     */
    void set(long index, T value);

    /** {@return the pointer {@code count} elements further on, with the same bounds} Only an access is checked. */
    DevicePtr<T> plus(long count);

    /** {@return the pointer {@code count} elements back, with the same bounds} Only an access is checked. */
    DevicePtr<T> minus(long count);

    /** {@return how many elements {@code other} lies after this pointer} */
    long distanceTo(DevicePtr<T> other);

    /** {@return the address that native libraries know this position by} */
    long address();
}
