package dev.merapi.internal.primitive.tuned;

import dev.merapi.internal.kernel.BlockShape;
import dev.merapi.internal.kernel.ElementType;
import dev.merapi.internal.kernel.Intrinsics;
import dev.merapi.internal.kernel.Pointer;
import dev.merapi.internal.primitive.Relay;
import dev.merapi.internal.primitive.Storage;
import dev.merapi.internal.runtime.operation.Workspace;
import dev.merapi.kernel.DeviceComparator;
import dev.merapi.kernel.KernelBody;
import dev.merapi.kernel.KernelThread;

/** Sorts each tile in shared memory, and then merges runs of doubling length, back and forth with scratch memory. */
final class MergeSort {
    private MergeSort() {}

    /** The first kernel's tiles are a power of two times as large as those of the passes. */
    static <T> void run(
            Workspace work,
            Geometry first,
            Geometry geometry,
            Storage<T> data,
            long count,
            DeviceComparator<? super T> order) {
        long runs = Math.ceilDiv(count, first.tileSize());
        long tiles = Math.ceilDiv(count, geometry.tileSize());
        int passes = Long.SIZE - Long.numberOfLeadingZeros(runs - 1);
        Storage<T> twin = passes == 0 ? data : data.twin(work, count);
        Pointer<Long> splits = work.scratch(ElementType.LONG, tiles + 1);
        int warpSize = work.device().warpSize();
        int searchers = Tuning.searchers(tiles);
        // The first kernel starts on the side that makes the last one end in the data.
        boolean inTwin = passes % 2 != 0;
        work.launch(runs, first.shape(), 0, new SortTiles<>(first, data, inTwin ? twin : data, count, order));
        Relay<T> relay = new Relay<>(work, data, twin, count, inTwin, work.mayFault());
        for (int pass = 0; pass < passes; pass++) {
            long runTiles = (long) (first.tileSize() / geometry.tileSize()) << pass;
            relay.pass((from, to) -> {
                Pass<T> merge = new Pass<>(geometry, from, to, count, order, runTiles, splits, Seams.open(work, tiles));
                work.launch(
                        Math.ceilDiv(tiles * searchers, 2L * warpSize),
                        new BlockShape(2 * warpSize, 0),
                        0,
                        relay.guard(new Search<>(merge, searchers)));
                work.launch(tiles, geometry.shape(), 0, relay.guard(merge));
            });
        }
        relay.finish();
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
            merger.load(in, start, 0, start);
            merger.sortPart(0, geometry.slots());
            for (int threads = 1; threads * geometry.slots() < size; threads *= 2) {
                int run = threads * geometry.slots();
                int leader = Threads.index() & -(2 * threads);
                int left = Math.min(leader * geometry.slots(), size);
                merger.merge(leader + threads, left, Math.min(left + run, size), Math.min(left + 2 * run, size));
            }
            merger.commit(out, start);
        }
    }

    /**
     * Merges pairs of runs that are {@code runTiles} tiles long. A pair whose splits are torn is only copied.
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
            Pointer<Long> splits,
            Seams seams)
            implements KernelBody {
        private long firstOfPair(long tile) {
            return tile & -(2 * runTiles);
        }

        private long left(long tile) {
            return firstOfPair(tile) * geometry.tileSize();
        }

        private long afterRun(long start) {
            return Math.min(count, start + runTiles * geometry.tileSize());
        }

        /** The elements that a tile's merge reads. They are within the data whatever the splits hold. */
        private Window window(long tile) {
            long start = tile * geometry.tileSize();
            int size = (int) Math.min(geometry.tileSize(), count - start);
            long right = afterRun(left(tile));
            long split = splits.atStart().getUnchecked(tile);
            long nextSplit = splits.atStart().getUnchecked(tile + 1);
            int fromLeft = Threads.clamp(
                    (int) ((start + size == afterRun(right) ? right - left(tile) : nextSplit) - split), size);
            boolean torn = seams.isTorn(firstOfPair(tile));
            return new Window(
                    torn ? start : within(left(tile) + split, fromLeft),
                    torn ? size : fromLeft,
                    within(right + start - left(tile) - split, size - fromLeft),
                    size);
        }

        private long within(long index, int length) {
            return Math.max(0, Math.min(index, count - length));
        }

        @Override
        public void run(KernelThread thread) {
            Window window = window(Threads.block());
            Merger<T> merger = Merger.reserve(geometry, in.type(), order, window.size);
            merger.load(in, window.left, window.fromLeft, window.right);
            merger.merge(0, 0, window.fromLeft, window.size);
            merger.store(out, (long) Threads.block() * geometry.tileSize());
        }
    }

    private record Window(long left, int fromLeft, long right, int size) {}

    /** Finds a pass's splits. The lanes of a group probe one tile's merge path at even steps, which shortens the chain of dependent loads. */
    private record Search<T>(Pass<T> pass, int lanes) implements KernelBody {
        @Override
        public void run(KernelThread thread) {
            int log = Integer.numberOfTrailingZeros(lanes);
            long tile = thread.globalIndex() >>> log;
            int probe = Intrinsics.lane() & (lanes - 1);
            long group = (-1L >>> (Long.SIZE - lanes)) << (Intrinsics.lane() - probe);
            long start = tile * pass.geometry.tileSize();
            long left = pass.left(tile);
            long right = pass.afterRun(left);
            long taken = start - left;
            long low = Math.max(0, taken - (pass.afterRun(right) - right));
            long high = start < pass.count ? Math.min(taken, right - left) : low;
            while (thread.any(low < high)) {
                long step = ((high - low) >>> Math.max(1, log)) + 1;
                long at = low + (probe + 1) * step - 1;
                boolean goesLeft =
                        at < high && pass.order.compare(pass.in.at(left + at), pass.in.at(right + taken - 1 - at)) <= 0;
                int passed = Long.bitCount(thread.ballot(goesLeft) & group);
                if (passed < lanes) high = Math.min(high, low + (passed + 1) * step - 1);
                low = Math.min(high, low + passed * step);
            }
            if (start >= pass.count || probe != 0) return;
            pass.splits.setUnchecked(tile, low);
            int tileSize = pass.geometry.tileSize();
            if (!pass.seams.fits(tile, low, taken > 0, start + tileSize < pass.afterRun(right), tileSize))
                pass.seams.tear(pass.firstOfPair(tile));
        }
    }
}
