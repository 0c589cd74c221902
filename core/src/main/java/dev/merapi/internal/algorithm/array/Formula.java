package dev.merapi.internal.algorithm.array;

import dev.merapi.internal.algorithm.LazyRange;
import dev.merapi.internal.algorithm.Ranges;
import dev.merapi.internal.primitive.Stages;
import dev.merapi.internal.primitive.array.Link;
import dev.merapi.internal.primitive.array.Sheets;
import dev.merapi.kernel.DeviceBiFunction;
import dev.merapi.kernel.DeviceFunction;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** An array's elements, as functions of {@link View}s that all have its shape. A change of the shape is handed down to those. */
sealed interface Formula<T> permits View, Formula.Mapped, Formula.Zipped {
    /** Changes each view. */
    interface Change {
        <U> View<U> apply(View<U> view);
    }

    /** Gives each view's part in a kernel. */
    interface Opener {
        <U> Sheets<U> open(View<U> view);
    }

    Formula<T> changed(Change change);

    Sheets<T> open(Opener opener);

    void addViews(List<View<?>> views);

    /** The elements in row-major order. */
    LazyRange<T> flat();

    /** Device code: the element at coordinates that have been checked. */
    T at(@Nullable Link place);

    default List<View<?>> views() {
        List<View<?>> views = new ArrayList<>(4);
        addViews(views);
        return views;
    }

    default List<Layout> layouts() {
        List<Layout> layouts = new ArrayList<>(4);
        for (View<?> view : views()) layouts.add(view.layout());
        return layouts;
    }

    default long[] shape() {
        return views().getFirst().layout().shape();
    }

    default Formula<T> relaid(UnaryOperator<Layout> change) {
        return changed(new Change() {
            @Override
            public <U> View<U> apply(View<U> view) {
                return View.of(view.range(), change.apply(view.layout()));
            }
        });
    }

    default Formula<T> permuted(int[] axes) {
        return relaid(layout -> layout.permuted(axes));
    }

    default Formula<T> broadcast(long[] shape) {
        return Arrays.equals(shape, shape()) ? this : relaid(layout -> layout.broadcast(shape));
    }

    default Formula<T> reshaped(long[] shape) {
        return changed(new Change() {
            @Override
            public <U> View<U> apply(View<U> view) {
                Layout layout = view.layout().reshaped(shape);
                return layout != null ? View.of(view.range(), layout) : View.of(view.flat(), Layout.dense(shape));
            }
        });
    }

    /** A function of each element. */
    record Mapped<T, R>(Formula<T> in, DeviceFunction<? super T, ? extends R> function) implements Formula<R> {
        @Override
        public Formula<R> changed(Change change) {
            return new Mapped<>(in.changed(change), function);
        }

        @Override
        public Sheets<R> open(Opener opener) {
            return new Sheets.Mapped<>(in.open(opener), function);
        }

        @Override
        public void addViews(List<View<?>> views) {
            in.addViews(views);
        }

        @Override
        public LazyRange<R> flat() {
            return Ranges.mapped(in.flat(), function);
        }

        @Override
        public R at(@Nullable Link place) {
            return Objects.requireNonNull(function.apply(in.at(place)), Stages.NULL_RESULT);
        }
    }

    /** A function of the elements at each place. */
    record Zipped<A, B, R>(
            Formula<A> first, Formula<B> second, DeviceBiFunction<? super A, ? super B, ? extends R> function)
            implements Formula<R> {
        @Override
        public Formula<R> changed(Change change) {
            return new Zipped<>(first.changed(change), second.changed(change), function);
        }

        @Override
        public Sheets<R> open(Opener opener) {
            return new Sheets.Zipped<>(first.open(opener), second.open(opener), function);
        }

        @Override
        public void addViews(List<View<?>> views) {
            first.addViews(views);
            second.addViews(views);
        }

        @Override
        public LazyRange<R> flat() {
            return Ranges.zipped(first.flat(), second.flat(), function);
        }

        @Override
        public R at(@Nullable Link place) {
            return Objects.requireNonNull(function.apply(first.at(place), second.at(place)), Stages.NULL_RESULT);
        }
    }
}
