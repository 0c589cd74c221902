package dev.merapi.internal.algorithm.array;

import dev.merapi.internal.algorithm.LazyRange;
import dev.merapi.internal.algorithm.Operand;
import dev.merapi.internal.primitive.array.Link;
import dev.merapi.internal.primitive.array.Sheets;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Some elements of a range, in a shape.
 *
 * @param strides the layout's, for kernels
 */
record View<T>(LazyRange<T> range, Layout layout, @Nullable Link strides) implements Formula<T> {
    static <T> View<T> of(LazyRange<T> range, Layout layout) {
        return new View<>(range, layout, Link.of(layout.strides()));
    }

    /** The range from its first element to its last. */
    Operand<T> read() {
        return range.read(layout.offset(), layout.extent());
    }

    /** The size of what a kernel loads for an element, or 0 if it loads nothing. */
    int loadedBytes() {
        return range.specimen().stagedBytes();
    }

    long offsetOf(@Nullable Link place) {
        return layout.offset() + Link.offset(strides, place);
    }

    @Override
    public Formula<T> changed(Change change) {
        return change.apply(this);
    }

    @Override
    public Sheets<T> open(Opener opener) {
        return opener.open(this);
    }

    @Override
    public void addViews(List<View<?>> views) {
        views.add(this);
    }

    @Override
    public LazyRange<T> flat() {
        return layout.isDense()
                ? LazyRange.of(range.slice(layout.offset(), layout.offset() + layout.size()))
                : new ViewRange<>(this);
    }

    @Override
    public T at(@Nullable Link place) {
        return range.get(offsetOf(place));
    }
}
