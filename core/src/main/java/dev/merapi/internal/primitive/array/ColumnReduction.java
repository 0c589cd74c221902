package dev.merapi.internal.primitive.array;

import dev.merapi.internal.kernel.Bank;
import dev.merapi.internal.kernel.BlockShape;
import dev.merapi.internal.kernel.Intrinsics;
import dev.merapi.internal.kernel.Pointer;
import dev.merapi.internal.kernel.Specialized;
import dev.merapi.internal.primitive.Source;
import dev.merapi.internal.primitive.tuned.tile.Combiner;
import dev.merapi.internal.primitive.tuned.tile.Threads;
import dev.merapi.internal.runtime.operation.Workspace;
import dev.merapi.kernel.KernelBody;
import dev.merapi.kernel.KernelThread;
import org.jspecify.annotations.Nullable;

/**
 * Reduces down the columns, so that neighbouring threads read neighbours. A block's threads form lines, each of which takes the
 * next slice of the block's piece. The outlet has the pieces as its rows.
 *
 * @param jobs the blocks across, the pieces, and then the sheets
 * @param lineShift the logarithm of the threads in a line
 */
public record ColumnReduction<T>(
        Stride stride,
        Sheets<T> in,
        Axes jobs,
        long rows,
        long columns,
        int lineShift,
        int sliceLength,
        Combiner<T> combiner,
        @Nullable T initial,
        Outlet<?> out)
        implements KernelBody {
    /**
     * What a thread reads in one step: a run of each of so many rows.
     *
     * @param sliced whether a block has several lines
     */
    public record Stride(int threads, int rows, int width, boolean sliced) implements Specialized {}

    /** The width divides the number of columns. */
    public record Plan(Stride stride, int lineShift, int sliceLength, long pieces) implements AxisFold.Plan {
        @Override
        public int width() {
            return stride.width;
        }

        @Override
        public <T> void launch(
                Workspace work, AxisFold fold, Sheets<T> in, Combiner<T> combiner, @Nullable T initial, Outlet<?> out) {
            Jobs jobs = Jobs.of(fold.sheets(), Math.ceilDiv(fold.outputs(), (long) stride.width << lineShift), pieces);
            work.launch(
                    jobs.count(),
                    new BlockShape(stride.threads, 0),
                    0,
                    new ColumnReduction<>(
                            stride,
                            in,
                            jobs.axes(),
                            fold.length(),
                            fold.outputs(),
                            lineShift,
                            sliceLength,
                            combiner,
                            initial,
                            out));
        }
    }

    @Override
    public void run(KernelThread thread) {
        Link across = jobs.placeOf(Threads.block());
        Link piece = across.rest();
        int line = Threads.index() >> lineShift;
        int lines = stride.threads >> lineShift;
        long column = ((across.value() << lineShift) + (Threads.index() - (line << lineShift))) * stride.width;
        long start = (piece.value() * lines + line) * sliceLength;
        long end = column < columns ? Math.min(rows, start + sliceLength) : start;
        Bank<T> totals = null;
        for (long at = start; at < end; at += stride.rows)
            totals = join(totals, step(piece.next(), at, (int) Math.min(end - at, stride.rows), column));
        if (stride.sliced) totals = ofLines(totals, line, lines, start);
        if (line != 0 || totals == null) return;
        Bank<T> all = totals;
        Bank<T> results = Bank.of(stride.width, i -> combiner.onto(initial, all.get(i)));
        out.put(new Run(piece.next(), piece.value(), column, stride.width, Outlet.held(combiner.type(), results)));
    }

    private Bank<T> join(@Nullable Bank<T> earlier, Bank<T> later) {
        return earlier == null ? later : Bank.of(stride.width, i -> combiner.onto(earlier.get(i), later.get(i)));
    }

    /** It reads the last row in place of those past the end, so that no load needs a branch. */
    private Bank<T> step(@Nullable Link sheet, long start, int count, long column) {
        Bank<Source<T>> runs = Bank.of(
                stride.rows, i -> in.read(new Run(sheet, start + Math.min(i, count - 1), column, stride.width)));
        return Bank.fold(
                stride.rows - 1,
                elementsOf(runs.get(0)),
                (i, totals) -> i + 1 < count ? join(totals, elementsOf(runs.get(i + 1))) : totals);
    }

    private Bank<T> elementsOf(Source<T> run) {
        return Bank.of(stride.width, run::at);
    }

    /** Combines neighbouring lines in a tree, whose root is the first. */
    private @Nullable Bank<T> ofLines(@Nullable Bank<T> own, int line, int lines, long start) {
        Pointer<T> place = Threads.shared(combiner.type(), stride.threads * stride.width)
                .plus((long) Threads.index() * stride.width);
        Bank<T> totals = own;
        for (int distance = 1; distance < lines; distance *= 2) {
            int role = line & (2 * distance - 1);
            Bank<T> mine = totals;
            if (mine != null && role == distance) Bank.each(stride.width, i -> place.setUnchecked(i, mine.get(i)));
            Intrinsics.barrier();
            if (mine != null && role == 0 && start + (long) distance * sliceLength < rows)
                totals = join(
                        mine,
                        Bank.of(stride.width, place.plus((long) (distance << lineShift) * stride.width)::getUnchecked));
        }
        return totals;
    }
}
