package dev.merapi.internal.primitive;

import dev.merapi.kernel.DeviceComparator;
import dev.merapi.kernel.DevicePredicate;

/** Binary searches in device code. They read only within the given indices, whether or not the data is in order. */
public final class Bisection {
    private Bisection() {}

    /** The first index in {@code [from, to)} whose element fails a test that a prefix passes; else {@code to}. */
    public static <T> long prefixEnd(Source<T> in, long from, long to, DevicePredicate<? super T> test) {
        long low = from;
        long high = to;
        while (low < high) {
            long middle = (low + high) >>> 1;
            if (test.test(in.at(middle))) low = middle + 1;
            else high = middle;
        }
        return low;
    }

    public static <T> long lowerBound(Source<T> in, long from, long to, T value, DeviceComparator<? super T> order) {
        return prefixEnd(in, from, to, element -> order.compare(element, value) < 0);
    }

    public static <T> long upperBound(Source<T> in, long from, long to, T value, DeviceComparator<? super T> order) {
        return prefixEnd(in, from, to, element -> order.compare(element, value) <= 0);
    }

    /** Where the run of equal elements around {@code index} starts, in time logarithmic in the run's length. */
    public static <T> long runStart(Source<T> in, long index, DeviceComparator<? super T> order) {
        T value = in.at(index);
        long known = index;
        long step = 1;
        while (step <= known && order.compare(in.at(known - step), value) == 0) {
            known -= step;
            step *= 2;
        }
        return lowerBound(in, Math.max(0, known - step + 1), known, value, order);
    }
}
