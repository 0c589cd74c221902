package dev.merapi.internal.algorithm.order;

import dev.merapi.internal.kernel.Pointer;
import dev.merapi.internal.primitive.Columns;
import dev.merapi.internal.primitive.Pair;
import dev.merapi.internal.primitive.Source;
import dev.merapi.internal.primitive.Tile;
import dev.merapi.kernel.Atomics;
import dev.merapi.kernel.DeviceComparator;

/**
 * The pass of a {@link Selection} over its input, as a source to be summed. Reading it puts the elements up to a bound into
 * {@code out} with their indices, in any order and as far as they fit. The sum is their number.
 *
 * @param taken starts at 0
 */
record Candidates<T>(
        Source<T> in,
        DeviceComparator<? super T> order,
        Pointer<Pair<T, Long>> bound,
        Pointer<Integer> taken,
        Columns<T, Long> out)
        implements Source<Long> {
    @Override
    public Long get(long index) {
        Pair<T, Long> last = bound.getUnchecked(0);
        T element = in.at(index);
        if (!reaches(element, last.key(), index <= last.value())) return 0L;
        take(element, index);
        return 1L;
    }

    /** Few elements reach the bound, so a tile of up to 64 only marks them, and then reads those again. */
    @Override
    public Source<Long> stage(Tile tile) {
        Source<T> items = in.stage(tile);
        Pair<T, Long> last = bound.getUnchecked(0);
        int lastOffset = (int) Math.min(Math.max(last.value() - tile.first(), -1), Integer.MAX_VALUE);
        long marks = 0;
        for (int slot = 0; slot < tile.slots(); slot++) {
            if (reaches(items.at(slot), last.key(), tile.offsetOf(slot) <= lastOffset)) marks |= 1L << slot;
        }
        for (long rest = marks; rest != 0; rest &= rest - 1) {
            long index = tile.indexOf(Long.numberOfTrailingZeros(rest));
            take(in.at(index), index);
        }
        long count = Long.bitCount(marks);
        return slot -> slot == 0 ? count : 0L;
    }

    @Override
    public int stagedBytes() {
        return in.stagedBytes();
    }

    private boolean reaches(T element, T last, boolean winsTies) {
        int sign = order.compare(element, last);
        return sign < 0 || (sign == 0 && winsTies);
    }

    private void take(T element, long index) {
        long place = Integer.toUnsignedLong(Atomics.add(taken, 0, 1));
        if (place < out.size()) out.putUnchecked(place, new Pair<>(element, index));
    }
}
