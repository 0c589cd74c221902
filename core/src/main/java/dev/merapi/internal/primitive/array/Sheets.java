package dev.merapi.internal.primitive.array;

import dev.merapi.internal.primitive.Source;
import dev.merapi.internal.primitive.Stages;
import dev.merapi.kernel.DeviceBiFunction;
import dev.merapi.kernel.DeviceFunction;
import java.io.Serializable;
import java.util.Objects;

/** A recipe for the elements of a stack of matrices, which kernels capture. It is to arrays what a {@link Source} is to ranges. */
public interface Sheets<T> extends Serializable {
    /** A run's elements by slot. As with {@link Source#stage}, memory is read now, and lambdas run when a slot is asked for. */
    Source<T> read(Run run);

    /** The same elements of a patch, for which the block fetches those that lie across the rows. A barrier must follow. */
    default Sheets<T> fetched(Transposition.Patch patch) {
        return this;
    }

    /** Elements of a range. */
    record Laid<T>(Source<T> source, Lattice lattice) implements Sheets<T> {
        @Override
        public Source<T> read(Run run) {
            Source<T> staged = source.stage(lattice.tileOf(run));
            return lattice.gait() == Gait.REPEATED ? _ -> staged.get(0) : staged;
        }
    }

    /** The results that a kernel is about to store. */
    record Produced<T>() implements Sheets<T> {
        @Override
        @SuppressWarnings("unchecked") // it stands in a formula for the array that the kernel computes
        public Source<T> read(Run run) {
            return (Source<T>) Objects.requireNonNull(run.produced());
        }
    }

    /** A function of each element. */
    record Mapped<T, R>(Sheets<T> in, DeviceFunction<? super T, ? extends R> function) implements Sheets<R> {
        @Override
        public Source<R> read(Run run) {
            return Stages.mapped(in.read(run), function);
        }

        @Override
        public Sheets<R> fetched(Transposition.Patch patch) {
            return new Mapped<>(in.fetched(patch), function);
        }
    }

    /** A function of the elements at each place. */
    record Zipped<A, B, R>(
            Sheets<A> first, Sheets<B> second, DeviceBiFunction<? super A, ? super B, ? extends R> function)
            implements Sheets<R> {
        @Override
        public Source<R> read(Run run) {
            return Stages.zipped(first.read(run), second.read(run), function);
        }

        @Override
        public Sheets<R> fetched(Transposition.Patch patch) {
            return new Zipped<>(first.fetched(patch), second.fetched(patch), function);
        }
    }
}
