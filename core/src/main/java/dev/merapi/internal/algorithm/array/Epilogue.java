package dev.merapi.internal.algorithm.array;

import dev.merapi.internal.algorithm.Call;
import dev.merapi.internal.primitive.Sink;
import dev.merapi.internal.primitive.Stored;
import dev.merapi.internal.primitive.array.Outlet;
import dev.merapi.internal.primitive.array.Sheets;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What becomes of the results of a {@link ComputedRange}, within its kernel.
 *
 * @param values a formula in which the views of {@code producer} stand for the results; null for the results themselves
 * @param layout where they go in the sink, which starts at the layout's offset
 */
record Epilogue<T>(
        @Nullable Formula<T> values, @Nullable ComputedRange<?> producer, Sink<T> sink, int bytes, Layout layout) {
    static <T> Epilogue<T> into(Stored<T> memory, Layout layout) {
        return new Epilogue<>(null, null, memory, memory.type().bytes(), layout);
    }

    /** All that a kernel's framing must suit. */
    List<Layout> layouts() {
        List<Layout> layouts = new ArrayList<>(List.of(layout));
        if (values == null) return layouts;
        for (View<?> view : values.views()) {
            if (!view.range().equals(producer)) layouts.add(view.layout());
        }
        return layouts;
    }

    Outlet<T> open(Call call, Framing framing, int width) {
        Sheets<T> sheets = values == null
                ? new Sheets.Produced<>()
                : values.open(new Formula.Opener() {
                    @Override
                    public <U> Sheets<U> open(View<U> view) {
                        return view.range().equals(producer)
                                ? new Sheets.Produced<>()
                                : framing.open(call, view, width);
                    }
                });
        return new Outlet<>(sheets, sink, framing.lattice(layout, width));
    }
}
