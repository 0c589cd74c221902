package dev.merapi.internal.kernel.order;

import dev.merapi.kernel.DeviceComparator;

/** The order of {@code compareTo}. It is a record, not a lambda, so that a sort can recognise it. */
public record NaturalOrder<T>() implements DeviceComparator<T> {
    @Override
    @SuppressWarnings("unchecked") // as in the JDK, an element that is not comparable fails the cast
    public int compare(T a, T b) {
        return ((Comparable<? super T>) a).compareTo(b);
    }
}
