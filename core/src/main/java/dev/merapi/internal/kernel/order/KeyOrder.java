package dev.merapi.internal.kernel.order;

import dev.merapi.kernel.DeviceComparator;
import dev.merapi.kernel.DeviceFunction;

/** The order of a key. It is a record, not a lambda, so that a sort can recognise it. */
public record KeyOrder<T, K>(DeviceFunction<? super T, ? extends K> key, DeviceComparator<? super K> order)
        implements DeviceComparator<T> {
    @Override
    public int compare(T a, T b) {
        return order.compare(key.apply(a), key.apply(b));
    }
}
