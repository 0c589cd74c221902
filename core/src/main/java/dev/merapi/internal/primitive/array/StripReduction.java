package dev.merapi.internal.primitive.array;

import dev.merapi.internal.kernel.BlockShape;
import dev.merapi.internal.kernel.Pointer;
import dev.merapi.internal.primitive.tuned.tile.Combiner;
import dev.merapi.internal.primitive.tuned.tile.Threads;
import dev.merapi.internal.runtime.operation.Workspace;
import dev.merapi.kernel.KernelBody;
import dev.merapi.kernel.KernelThread;
import org.jspecify.annotations.Nullable;

/**
 * Reduces down the columns on a processor. A thread goes along the rows of a strip, as the cache wants it, and keeps a total for
 * each column. The outlet has the pieces as its rows.
 *
 * @param jobs the strips, the pieces, and then the sheets
 */
public record StripReduction<T>(
        Sheets<T> in,
        Axes jobs,
        long rows,
        long columns,
        int pieceLength,
        Combiner<T> combiner,
        @Nullable T initial,
        Outlet<?> out)
        implements KernelBody {
    private static final int STRIP_BYTES = 8 << 10;

    /** See {@link AxisFold.Plan}. */
    public record Plan(int pieceLength, long pieces) implements AxisFold.Plan {
        @Override
        public int width() {
            return 1;
        }

        @Override
        public <T> void launch(
                Workspace work, AxisFold fold, Sheets<T> in, Combiner<T> combiner, @Nullable T initial, Outlet<?> out) {
            Jobs jobs = Jobs.of(
                    fold.sheets(),
                    Math.ceilDiv(fold.outputs(), columnsOf(combiner.type().bytes())),
                    pieces);
            work.launch(
                    jobs.count(),
                    new BlockShape(1, 0),
                    0,
                    new StripReduction<>(
                            in, jobs.axes(), fold.length(), fold.outputs(), pieceLength, combiner, initial, out));
        }
    }

    static int columnsOf(int bytes) {
        return STRIP_BYTES / bytes;
    }

    @Override
    public void run(KernelThread thread) {
        int most = columnsOf(combiner.type().bytes());
        Link strip = jobs.placeOf(Threads.block());
        Link piece = strip.rest();
        long first = strip.value() * most;
        int count = (int) Math.min(most, columns - first);
        long top = piece.value() * pieceLength;
        long end = Math.min(rows, top + pieceLength);
        Pointer<T> totals = Threads.shared(combiner.type(), most);
        for (int i = 0; i < count; i++) totals.setUnchecked(i, at(piece, top, first + i));
        for (long row = top + 1; row < end; row++) {
            for (int i = 0; i < count; i++)
                totals.setUnchecked(i, combiner.onto(totals.getUnchecked(i), at(piece, row, first + i)));
        }
        for (int i = 0; i < count; i++) {
            T result = combiner.onto(initial, totals.getUnchecked(i));
            out.put(new Run(piece.next(), piece.value(), first + i, 1, _ -> result));
        }
    }

    private T at(Link piece, long row, long column) {
        return in.read(new Run(piece.next(), row, column, 1)).at(0);
    }
}
