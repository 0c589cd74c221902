package dev.merapi.internal.primitive;

import dev.merapi.kernel.DeviceComparator;
import dev.merapi.kernel.DevicePredicate;
import java.util.function.LongPredicate;

/** Binary searches in device code. They read only within the given indices, whether or not the data is in order. */
public final class Bisection {
    private static final long FAR = 1 << 10;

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

    /**
     * Like {@link #prefixEnd}, for an end that is likely near {@code to}, or else near {@code from}. After a few looks there
     * it probes at round indices, so that the threads that search one long run find each other's loads in the cache.
     */
    public static long nearbyEnd(long from, long to, boolean nearTo, LongPredicate test) {
        long low = from;
        long high = to;
        for (long reach = 1; low < high; reach = Math.min(4 * reach, FAR)) {
            long near = nearTo ? Math.max(low, high - reach) : Math.min(high, low + reach) - 1;
            long probe = reach < FAR ? near : (high & -Long.highestOneBit(low ^ high)) - 1;
            if (test.test(probe)) low = probe + 1;
            else high = probe;
        }
        return low;
    }

    /** Where the run of equal elements around {@code index} starts, which is quick for a short run. */
    public static <T> long runStart(Source<T> in, long index, DeviceComparator<? super T> order) {
        T value = in.at(index);
        return nearbyEnd(0, index, true, other -> order.compare(in.at(other), value) != 0);
    }
}
