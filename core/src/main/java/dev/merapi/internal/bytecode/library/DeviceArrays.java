package dev.merapi.internal.bytecode.library;

import java.util.Arrays;
import java.util.Comparator;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Device code that stands in for methods of {@link Arrays}. A box compares as those methods compare its number. */
final class DeviceArrays {
    private DeviceArrays() {}

    /**
     * Batcher's bitonic network, with the places past the end taken as the greatest. Its steps do not depend on the data, so a warp
     * stays together, and a short array stays in registers.
     */
    static void sortNumbers(Object array, int from, int to) {
        int count = to - from;
        int levels = Integer.SIZE - Integer.numberOfLeadingZeros(Math.max(count - 1, 0));
        for (int level = 1; level <= levels; level++) {
            for (int step = 0; step < level; step++) {
                int flipped = step == 0 ? (1 << level) - 1 : 1 << (level - 1 - step);
                for (int i = 0; i < count; i++) {
                    int partner = i ^ flipped;
                    if (i < partner && partner < count) order(array, from + i, from + partner);
                }
            }
        }
    }

    private static void order(Object array, int low, int high) {
        Object a = AnyArray.get(array, low);
        Object b = AnyArray.get(array, high);
        boolean swaps = compare(null, a, b) > 0;
        AnyArray.set(array, low, swaps ? b : a);
        AnyArray.set(array, high, swaps ? a : b);
    }

    /** By exchanges of neighbours, so that it is stable, and a comparator that throws loses no element. */
    static void sortObjects(Object[] array, int from, int to, @Nullable Comparator<Object> order) {
        for (int next = from + 1; next < to; next++) {
            for (int at = next; at > from; at--) {
                Object before = array[at - 1];
                Object element = array[at];
                if (compare(order, element, before) >= 0) break;
                array[at - 1] = element;
                array[at] = before;
            }
        }
    }

    @SuppressWarnings("unchecked") // as in the JDK, null stands for the natural order
    private static int compare(@Nullable Comparator<Object> order, Object a, Object b) {
        return order == null ? ((Comparable<Object>) a).compareTo(b) : order.compare(a, b);
    }

    static boolean equal(@Nullable Object a, @Nullable Object b) {
        if (a == null || b == null) return a == null && b == null;
        return equal(a, 0, AnyArray.length(a), b, 0, AnyArray.length(b));
    }

    static boolean equal(Object a, int aFrom, int aTo, Object b, int bFrom, int bTo) {
        if (aTo - aFrom != bTo - bFrom) return false;
        for (int i = 0; i < aTo - aFrom; i++) {
            if (!Objects.equals(AnyArray.get(a, aFrom + i), AnyArray.get(b, bFrom + i))) return false;
        }
        return true;
    }
}
