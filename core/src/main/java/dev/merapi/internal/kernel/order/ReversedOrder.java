package dev.merapi.internal.kernel.order;

import dev.merapi.kernel.DeviceComparator;

/** The opposite of an order. It is a record, not a lambda, so that a sort can recognise it. */
public record ReversedOrder<T>(DeviceComparator<T> order) implements DeviceComparator<T> {
    @Override
    public int compare(T a, T b) {
        return order.compare(b, a);
    }
}
