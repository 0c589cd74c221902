package dev.merapi.internal.primitive.tuned;

import dev.merapi.internal.kernel.ElementType;
import dev.merapi.internal.kernel.Intrinsics;
import dev.merapi.internal.kernel.Pointer;
import dev.merapi.internal.primitive.Source;
import dev.merapi.internal.primitive.Storage;
import dev.merapi.internal.primitive.Tile;
import dev.merapi.kernel.DeviceComparator;

/** Merges sorted runs of a tile in shared memory, by the merge path of Green, McColl and Bader. Ties go to the left. */
@SuppressWarnings("serial") // Its lambdas are serializable only so that the compiler can read them.
record Merger<T>(Geometry geometry, DeviceComparator<? super T> order, Pointer<T> tile, Pointer<T> mine, int size) {
    /** In a kernel: room for a tile of {@code size} elements, and for each thread's consecutive part of it. */
    static <T> Merger<T> reserve(Geometry geometry, ElementType<T> type, DeviceComparator<? super T> order, int size) {
        return new Merger<>(
                geometry,
                order,
                Threads.shared(type, geometry.tileSize()),
                Threads.registers(type, geometry.slots()),
                size);
    }

    /** How many of the first {@code taken} merged elements come from the left run, which ends where the right starts. */
    static <T> long split(
            Source<T> in, DeviceComparator<? super T> order, long left, long right, long end, long taken) {
        long low = Math.max(0, taken - (end - right));
        long high = Math.min(taken, right - left);
        while (low < high) {
            long middle = (low + high) >>> 1;
            if (order.compare(in.at(left + middle), in.at(right + taken - 1 - middle)) <= 0) low = middle + 1;
            else high = middle;
        }
        return low;
    }

    /** Where this thread's part starts. */
    int first() {
        return Threads.index() * geometry.slots();
    }

    /** Fills the tile from a source by place. All loads are issued before the first store. */
    void load(Source<T> source) {
        for (int slot = 0; slot < geometry.slots(); slot++) mine.setUnchecked(slot, source.at(striped(slot)));
        for (int slot = 0; slot < geometry.slots(); slot++)
            tile.setUnchecked(slot * geometry.threads() + Threads.index(), mine.getUnchecked(slot));
        Intrinsics.barrier();
    }

    void store(Storage<T> out, long start) {
        if (size == geometry.tileSize()) {
            out.putAll(
                    new Tile(start + Threads.index(), geometry.slots(), 1, geometry.threads()),
                    slot -> tile.getUnchecked(slot * geometry.threads() + Threads.index()));
            return;
        }
        for (int place = Threads.index(); place < size; place += geometry.threads())
            out.put(start + place, tile.getUnchecked(place));
    }

    /** A place past the end reads the last element again, which saves a branch. */
    private int striped(int slot) {
        return Math.min(slot * geometry.threads() + Threads.index(), size - 1);
    }

    /** Sorts this thread's part by odd-even transposition, which is stable. */
    void sortPart() {
        int count = Math.min(size - first(), geometry.slots());
        for (int slot = 0; slot < geometry.slots(); slot++) mine.setUnchecked(slot, tile.getUnchecked(first() + slot));
        for (int round = 0; round < count; round += 2) {
            for (int slot = 1; slot < geometry.slots(); slot += 2) order(slot, count);
            for (int slot = 2; slot < geometry.slots(); slot += 2) order(slot, count);
        }
        publish();
    }

    private void order(int slot, int count) {
        T a = mine.getUnchecked(slot - 1);
        T b = mine.getUnchecked(slot);
        boolean swap = slot < count && order.compare(a, b) > 0;
        mine.setUnchecked(slot - 1, swap ? b : a);
        mine.setUnchecked(slot, swap ? a : b);
    }

    /** Merges the runs {@code left..right} and {@code right..end}, which hold this thread's part. The whole block calls it. */
    void merge(int left, int right, int end) {
        int taken = Math.min(first(), end) - left;
        int fromLeft = (int) split(place -> tile.getUnchecked(place), order, left, right, end, taken);
        int i = left + fromLeft;
        int j = right + taken - fromLeft;
        T a = tile.getUnchecked(Math.min(i, size - 1));
        T b = tile.getUnchecked(Math.min(j, size - 1));
        for (int slot = 0; slot < geometry.slots(); slot++) {
            boolean takesRight = j < end && (i >= right || order.compare(a, b) > 0);
            mine.setUnchecked(slot, takesRight ? b : a);
            i += takesRight ? 0 : 1;
            j += takesRight ? 1 : 0;
            T next = tile.getUnchecked(Math.min(takesRight ? j : i, size - 1));
            a = takesRight ? a : next;
            b = takesRight ? next : b;
        }
        Intrinsics.barrier();
        publish();
    }

    private void publish() {
        for (int slot = 0; slot < geometry.slots(); slot++) tile.setUnchecked(first() + slot, mine.getUnchecked(slot));
        Intrinsics.barrier();
    }
}
