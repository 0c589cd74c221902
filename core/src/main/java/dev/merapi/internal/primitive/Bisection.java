package dev.merapi.internal.primitive;

import dev.merapi.kernel.DeviceComparator;
import dev.merapi.kernel.DevicePredicate;
import java.util.function.LongPredicate;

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

    /** How many of the numbers from 0 to below {@code limit} pass a test that a prefix passes, in time logarithmic in that. */
    public static long shortPrefix(long limit, LongPredicate test) {
        long low = 0;
        long high = limit;
        while (low < high) {
            long probe = low + Math.min(2 * low, (high - low) >>> 1);
            if (test.test(probe)) low = probe + 1;
            else high = probe;
        }
        return low;
    }

    /** Where the run of equal elements around {@code index} starts, in time logarithmic in the run's length. */
    public static <T> long runStart(Source<T> in, long index, DeviceComparator<? super T> order) {
        T value = in.at(index);
        return index - shortPrefix(index, back -> order.compare(in.at(index - 1 - back), value) == 0);
    }
}
