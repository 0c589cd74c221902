package dev.merapi.internal.primitive.tuned.merge;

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

    /** Whether a cut is sure to part no equal elements. Otherwise the right run has an element after it. */
    boolean isBalanced(long taken, long fromLeft) {
        return fromLeft == 0 || right + taken - fromLeft == end;
    }

    /** Counts the elements that equal the right run's first after the cut. Tiles and threads do best to search differently. */
    interface Equals {
        /** How many lie next to an edge, in one direction, up to a limit. */
        long beside(long edge, long limit, boolean inLeft, boolean forwards);
    }

    /**
     * Moves a cut of the stable merge to the balanced path of Baxter, on which equal elements come from both sides in
     * turns. The split that it gives lies within the runs whatever the comparator says.
     */
    long balance(long taken, long fromLeft, Equals equals) {
        long j = right + taken - fromLeft;
        long lefts = equals.beside(left + fromLeft, fromLeft, true, false);
        long rights = equals.beside(j, Math.min(j - right, lefts), false, false);
        long half = (lefts + rights + 1) >> 1;
        long more = equals.beside(j, Math.min(half - rights, end - j), false, true);
        long fewer = Math.min(lefts - half, more);
        return split(fromLeft - fewer) + more - fewer;
    }
}
