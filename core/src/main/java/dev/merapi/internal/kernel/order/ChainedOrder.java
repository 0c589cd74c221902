package dev.merapi.internal.kernel.order;

import dev.merapi.kernel.DeviceComparator;

/** An order whose ties another decides. It is a record, not a lambda, so that a sort can recognise it. */
public record ChainedOrder<T>(DeviceComparator<T> first, DeviceComparator<? super T> second)
        implements DeviceComparator<T> {
    @Override
    public int compare(T a, T b) {
        int order = first.compare(a, b);
        return order != 0 ? order : second.compare(a, b);
    }
}
