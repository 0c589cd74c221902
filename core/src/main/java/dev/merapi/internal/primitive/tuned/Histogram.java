package dev.merapi.internal.primitive.tuned;

import dev.merapi.internal.kernel.AtomicKind;
import dev.merapi.internal.kernel.Intrinsics;
import dev.merapi.internal.kernel.Pointer;
import dev.merapi.internal.kernel.Scalar;
import dev.merapi.internal.kernel.Space;
import dev.merapi.internal.primitive.Source;
import dev.merapi.internal.primitive.tuned.tile.Geometry;
import dev.merapi.internal.primitive.tuned.tile.Share;
import dev.merapi.internal.primitive.tuned.tile.Threads;
import dev.merapi.internal.runtime.operation.Workspace;
import dev.merapi.kernel.KernelBody;
import dev.merapi.kernel.KernelThread;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Adds to the count of each element's bins. A block counts in shared memory where the bins fit there, in several
 * copies side by side so that the lanes of a warp seldom meet in one bank.
 *
 * @param copiesLog the binary logarithm of the number of copies; -1 to count straight into global memory
 */
record Histogram<T>(
        Geometry geometry, Source<T> in, long count, Bins<T> binning, int bins, int copiesLog, Pointer<Long> counts)
        implements KernelBody {
    /** A block's counters are ints, so it must see fewer elements than one can hold. */
    private static final long MAX_ELEMENTS_PER_BLOCK = 1L << 30;

    /** Gives an element a constant number of bins. */
    interface Bins<T> {
        int perElement();

        int bin(T element, int which);
    }

    /** Each element is its own bin. */
    record Direct() implements Bins<Integer> {
        @Override
        public int perElement() {
            return 1;
        }

        @Override
        public int bin(Integer element, int which) {
            return element;
        }
    }

    static <T> void launch(
            Workspace work,
            Geometry geometry,
            int sharedBytes,
            Source<T> in,
            long count,
            Bins<T> binning,
            int bins,
            Pointer<Long> counts) {
        long resident = (long) work.device().units() * geometry.blocksPerUnit();
        long blocks = Math.max(
                Math.min(Math.ceilDiv(count, geometry.tileSize()), resident),
                Math.ceilDiv(count, MAX_ELEMENTS_PER_BLOCK));
        // Clearing and adding up the copies must not cost more than the counting.
        long worthwhile = Math.max(1, count / blocks * binning.perElement() / bins / 4);
        long copies =
                Math.min(Math.min(geometry.scheduling().warpSize(), worthwhile), sharedBytes / Integer.BYTES / bins);
        int copiesLog = Long.SIZE - 1 - Long.numberOfLeadingZeros(copies);
        work.zero(counts, bins);
        work.launch(
                blocks,
                geometry.shape(),
                copies == 0 ? 0 : (bins * Integer.BYTES) << copiesLog,
                new Histogram<>(geometry, in, count, binning, bins, copiesLog, counts));
    }

    @Override
    public void run(KernelThread thread) {
        if (copiesLog < 0) {
            for (long i = thread.globalIndex(); i < count; i += thread.globalSize())
                visit(in.get(i), bin -> addGlobal(bin, 1));
            return;
        }
        Pointer<Integer> local = Pointer.of(thread.dynamicShared(int.class));
        int copies = 1 << copiesLog;
        for (int i = Threads.index(); i < bins << copiesLog; i += geometry.threads()) local.setUnchecked(i, 0);
        Intrinsics.barrier();
        Pointer<Integer> mine = local.plus(Intrinsics.lane() & (copies - 1));
        countShare(thread, bin -> Threads.add(mine, Threads.clamp(bin, bins - 1) << copiesLog, 1));
        Intrinsics.barrier();
        for (int bin = Threads.index(); bin < bins; bin += geometry.threads()) {
            int sum = 0;
            for (int copy = 0; copy < copies; copy++)
                sum += local.getUnchecked((bin << copiesLog) + ((copy + bin) & (copies - 1)));
            if (sum != 0) addGlobal(bin, sum);
        }
    }

    private void countShare(KernelThread thread, IntConsumer counter) {
        long wholeTiles = count / geometry.tileSize();
        for (long tile = Threads.block(); tile < wholeTiles; tile += Threads.blocks()) {
            Source<T> items = Share.of(
                            true,
                            tile * geometry.tileSize(),
                            geometry.tileSize(),
                            geometry.rows(),
                            geometry.width(),
                            0,
                            0)
                    .read(in);
            for (int slot = 0; slot < geometry.slots(); slot++) visit(items.get(slot), counter);
        }
        for (long i = wholeTiles * geometry.tileSize() + thread.globalIndex(); i < count; i += thread.globalSize())
            visit(in.get(i), counter);
    }

    private void visit(@Nullable T element, IntConsumer counter) {
        if (element == null) return;
        for (int which = 0; which < binning.perElement(); which++) counter.accept(binning.bin(element, which));
    }

    private void addGlobal(int bin, int amount) {
        Intrinsics.atomic(
                AtomicKind.ADD, Scalar.LONG, Space.GLOBAL, counts.addressOf(Threads.clamp(bin, bins - 1)), amount);
    }
}
