package dev.merapi.internal.primitive.array;

import dev.merapi.internal.kernel.Bank;
import dev.merapi.internal.kernel.BlockShape;
import dev.merapi.internal.kernel.Intrinsics;
import dev.merapi.internal.kernel.Specialized;
import dev.merapi.internal.primitive.Source;
import dev.merapi.internal.primitive.tuned.tile.Combiner;
import dev.merapi.internal.primitive.tuned.tile.Threads;
import dev.merapi.internal.runtime.operation.Workspace;
import dev.merapi.kernel.KernelBody;
import dev.merapi.kernel.KernelThread;
import org.jspecify.annotations.Nullable;

/**
 * Reduces along the axis whose elements are neighbours. A team, which is a warp, some of its lanes or a single thread, takes a piece of a row. The
 * outlet has the pieces as its rows, and the input's rows as its columns.
 *
 * @param jobs the pieces of a row, the rows, and then the sheets
 */
public record RowReduction<T>(
        Stride stride,
        Sheets<T> in,
        Axes jobs,
        long count,
        long length,
        long pieceLength,
        Combiner<T> combiner,
        @Nullable T initial,
        Outlet<?> out)
        implements KernelBody {
    /**
     * What a team reads in one step: so many runs for each lane.
     *
     * @param inOrder if not, the lanes' runs alternate, and the lanes meet only at the end
     * @param inStep whether all teams of a block must take equally many steps
     */
    public record Stride(int threads, int team, int runs, int width, boolean inOrder, boolean inStep)
            implements Specialized {
        int elements() {
            return team * runs * width;
        }
    }

    /** The width divides the rows' length. */
    public record Plan(Stride stride, long pieceLength, long pieces) implements AxisFold.Plan {
        @Override
        public int width() {
            return stride.width;
        }

        @Override
        public <T> void launch(
                Workspace work, AxisFold fold, Sheets<T> in, Combiner<T> combiner, @Nullable T initial, Outlet<?> out) {
            Jobs jobs = Jobs.of(fold.sheets(), pieces, fold.outputs());
            work.launch(
                    Math.ceilDiv(jobs.count(), stride.threads / stride.team),
                    new BlockShape(stride.threads, 0),
                    0,
                    new RowReduction<>(
                            stride, in, jobs.axes(), jobs.count(), fold.length(), pieceLength, combiner, initial, out));
        }
    }

    @Override
    public void run(KernelThread thread) {
        long job = (long) Threads.block() * (stride.threads / stride.team) + Threads.index() / stride.team;
        if (job >= count && stride.team == 1) return;
        // A team that is left over repeats the last job, since its warp's shuffles need it.
        Link piece = jobs.placeOf(Math.min(job, count - 1));
        Link row = piece.rest();
        long start = piece.value() * pieceLength;
        long end = Math.min(length, start + pieceLength);
        T total = null;
        for (long done = 0; done < (stride.inStep ? pieceLength : end - start); done += stride.elements()) {
            long at = start + done;
            T step = stride.inStep && at >= end ? null : step(row, at, (int) Math.min(end - at, stride.elements()));
            total = combiner.join(total, stride.inOrder ? ofTeam(step) : step);
        }
        if (!stride.inOrder) total = ofTeam(total);
        if (lane() != 0 || total == null || job >= count) return;
        T result = combiner.onto(initial, total);
        out.put(new Run(row.next(), piece.value(), row.value(), 1, _ -> result));
    }

    private int lane() {
        return Threads.index() & (stride.team - 1);
    }

    private @Nullable T ofTeam(@Nullable T own) {
        if (stride.team == 1) return own;
        int first = Intrinsics.lane() & -stride.team;
        return Intrinsics.shuffle(combiner.scanFrom(own, first, stride.team), first + stride.team - 1);
    }

    /** This lane's total of a step. It reads the last run in place of those past the end, so that no load needs a branch. */
    private @Nullable T step(Link row, long start, int size) {
        int width = stride.width;
        Bank<Integer> places = Bank.of(
                stride.runs, i -> (stride.inOrder ? lane() * stride.runs + i : i * stride.team + lane()) * width);
        Bank<Source<T>> runs = Bank.of(
                stride.runs,
                i -> in.read(new Run(row.next(), row.value(), start + Math.min(places.get(i), size - width), width)));
        return Bank.<@Nullable T>fold(
                stride.runs,
                null,
                (i, total) -> places.get(i) < size ? combiner.onto(total, totalOf(runs.get(i))) : total);
    }

    private T totalOf(Source<T> run) {
        return Bank.fold(stride.width - 1, run.at(0), (i, total) -> combiner.onto(total, run.at(i + 1)));
    }
}
