package dev.merapi.internal.primitive.tuned;

import dev.merapi.internal.primitive.Bisection;
import dev.merapi.internal.primitive.Source;
import dev.merapi.kernel.DeviceComparator;

/**
 * The sorted runs {@code left..right} and {@code right..end} of a source. A <i>split</i> cuts their merge after some
 * number of elements. It is twice the number of those that come from the left, plus 1 if the cut is made one element
 * of the right later, so as not to part a match.
 *
 * @param firstTile the tile with which their merge starts
 */
record RunPair(long left, long right, long end, long firstTile) {
    long size() {
        return end - left;
    }

    long leftSize() {
        return right - left;
    }

    static long split(long fromLeft) {
        return 2 * fromLeft;
    }

    static long fromLeft(long split) {
        return split >> 1;
    }

    static int late(long split) {
        return (int) split & 1;
    }

    /** Whether two splits that are {@code step} elements apart both ascend, as a comparator that is no order may prevent. */
    static boolean follows(long earlier, long later, int step) {
        long fromLeft = fromLeft(later) - fromLeft(earlier);
        return fromLeft >= 0 && fromLeft <= step + late(later) - late(earlier);
    }

    /**
     * Moves a cut of the stable merge to the balanced path of Baxter, on which equal elements come from both sides in
     * turns. The split that it gives lies within the runs whatever the comparator says.
     */
    <T> long balance(Source<T> in, DeviceComparator<? super T> order, long taken, long fromLeft) {
        long i = left + fromLeft;
        long j = right + taken - fromLeft;
        if (i == left || j == end) return split(fromLeft);
        T next = in.at(j);
        long lefts = Bisection.shortPrefix(fromLeft, back -> order.compare(in.at(i - 1 - back), next) == 0);
        long rights =
                Bisection.shortPrefix(Math.min(j - right, lefts), back -> order.compare(in.at(j - 1 - back), next) == 0);
        long half = (lefts + rights + 1) >> 1;
        long more =
                Bisection.shortPrefix(Math.min(half - rights, end - j), on -> order.compare(in.at(j + on), next) == 0);
        long fewer = Math.min(lefts - half, more);
        return split(fromLeft - fewer) + more - fewer;
    }
}
