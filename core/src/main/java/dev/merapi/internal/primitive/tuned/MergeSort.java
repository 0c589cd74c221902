package dev.merapi.internal.primitive.tuned;

import dev.merapi.internal.kernel.BlockShape;
import dev.merapi.internal.kernel.ElementType;
import dev.merapi.internal.kernel.Pointer;
import dev.merapi.internal.primitive.Storage;
import dev.merapi.internal.runtime.Workspace;
import dev.merapi.kernel.DeviceComparator;
import dev.merapi.kernel.KernelBody;
import dev.merapi.kernel.KernelThread;

/** Sorts each tile in shared memory, and then merges runs of doubling length, back and forth with scratch memory. */
final class MergeSort {
    private MergeSort() {}

    static <T> void run(
            Workspace work, Geometry geometry, Storage<T> data, long count, DeviceComparator<? super T> order) {
        long tiles = Math.ceilDiv(count, geometry.tileSize());
        int passes = Long.SIZE - Long.numberOfLeadingZeros(tiles - 1);
        Storage<T> twin = passes == 0 ? data : data.twin(work, count);
        Pointer<Long> splits = work.scratch(ElementType.LONG, tiles + 1);
        // The first kernel starts on the side that makes the last one end in the data.
        Storage<T> from = passes % 2 == 0 ? data : twin;
        work.launch(tiles, geometry.shape(), 0, new SortTiles<>(geometry, data, from, count, order));
        for (int pass = 0; pass < passes; pass++) {
            Storage<T> to = (passes - pass) % 2 == 0 ? twin : data;
            Pass<T> merge = new Pass<>(geometry, from, to, count, order, 1L << pass, splits);
            work.launch(
                    Math.ceilDiv(tiles, work.device().warpSize()),
                    new BlockShape(work.device().warpSize(), 0),
                    0,
                    thread -> merge.findSplit(thread.globalIndex()));
            work.launch(tiles, geometry.shape(), 0, merge);
            from = to;
        }
    }

    private static int sizeOfTile(Geometry geometry, long count) {
        return (int) Math.min(geometry.tileSize(), count - (long) Threads.block() * geometry.tileSize());
    }

    private record SortTiles<T>(
            Geometry geometry, Storage<T> in, Storage<T> out, long count, DeviceComparator<? super T> order)
            implements KernelBody {
        @Override
        public void run(KernelThread thread) {
            long start = (long) Threads.block() * geometry.tileSize();
            int size = sizeOfTile(geometry, count);
            Merger<T> merger = Merger.reserve(geometry, in.type(), order, size);
            merger.load(place -> in.at(start + place));
            merger.sortPart();
            for (int threads = 1; threads * geometry.slots() < size; threads *= 2) {
                int run = threads * geometry.slots();
                int left = Math.min((Threads.index() & -(2 * threads)) * geometry.slots(), size);
                merger.merge(left, Math.min(left + run, size), Math.min(left + 2 * run, size));
            }
            merger.store(out, start);
        }
    }

    /**
     * Merges pairs of runs that are {@code runTiles} tiles long.
     *
     * @param splits for each tile, how many of its pair's elements before it come from the left run
     */
    private record Pass<T>(
            Geometry geometry,
            Storage<T> in,
            Storage<T> out,
            long count,
            DeviceComparator<? super T> order,
            long runTiles,
            Pointer<Long> splits)
            implements KernelBody {
        private long left(long tile) {
            return (tile & -(2 * runTiles)) * geometry.tileSize();
        }

        private long afterRun(long start) {
            return Math.min(count, start + runTiles * geometry.tileSize());
        }

        void findSplit(long tile) {
            long start = tile * geometry.tileSize();
            long right = afterRun(left(tile));
            if (start < count)
                splits.set(tile, Merger.split(in, order, left(tile), right, afterRun(right), start - left(tile)));
        }

        @Override
        public void run(KernelThread thread) {
            long tile = Threads.block();
            long start = tile * geometry.tileSize();
            int size = sizeOfTile(geometry, count);
            long left = left(tile);
            long right = afterRun(left);
            long end = afterRun(right);
            long taken = start - left;
            long split = splits.getUnchecked(tile);
            long nextSplit = splits.getUnchecked(tile + 1);
            // A comparator that is no order gives splits that cross; any within these limits stay inside the runs.
            long leftFrom =
                    Math.max(Math.max(0, taken - (end - right)), Math.min(split, Math.min(taken, right - left)));
            long wanted = start + size == end ? size : nextSplit - leftFrom;
            long least = Math.max(0, size - (end - right - (taken - leftFrom)));
            int fromLeft = (int) Math.max(least, Math.min(wanted, Math.min(size, right - left - leftFrom)));
            long a = left + leftFrom;
            long b = right + taken - leftFrom - fromLeft;
            Merger<T> merger = Merger.reserve(geometry, in.type(), order, size);
            merger.load(place -> in.at((place < fromLeft ? a : b) + place));
            merger.merge(0, fromLeft, size);
            merger.store(out, start);
        }
    }
}
