package dev.merapi.internal.primitive;

import dev.merapi.internal.kernel.ElementType;
import dev.merapi.kernel.DeviceComparator;

/** Two sorted inputs, neither of which is filtered. As a source, it is the left and then the right. */
public record Merging<T>(
        Source<T> left,
        long leftCount,
        Source<T> right,
        long rightCount,
        ElementType<T> type,
        DeviceComparator<? super T> order)
        implements Source<T> {
    /**
     * What a set operation keeps. The {@code r}-th of some equal elements on one side is <i>matched</i> if the other side
     * has an {@code r}-th too. Of a match, only the left one can be kept.
     */
    public record Keeps(boolean unmatchedLeft, boolean matched, boolean unmatchedRight) {}

    public long count() {
        return leftCount + rightCount;
    }

    @Override
    public T get(long index) {
        return index < leftCount ? left.at(index) : right.at(index - leftCount);
    }
}
