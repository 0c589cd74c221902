package dev.merapi.internal.algorithm.array;

import dev.merapi.internal.algorithm.Call;
import dev.merapi.internal.primitive.array.Gait;
import dev.merapi.internal.primitive.array.Lattice;
import dev.merapi.internal.primitive.array.Link;
import dev.merapi.internal.primitive.array.Sheets;
import java.util.ArrayList;
import java.util.List;

/**
 * How a kernel sees arrays of one shape: as sheets with rows and columns.
 *
 * @param outer the other dimensions, the innermost first
 */
record Framing(List<Dimension> outer, Dimension rows, Dimension columns) {
    /** One axis, or several that lie as one in every array of the kernel. Then {@code axis} is the innermost. */
    record Dimension(long size, int axis) {
        static final Dimension NONE = new Dimension(1, -1);

        static Dimension of(long[] shape, int axis) {
            return new Dimension(shape[axis], axis);
        }

        long strideIn(Layout layout) {
            return axis < 0 ? 0 : layout.strides()[axis];
        }
    }

    /**
     * The dimensions of some axes, the innermost first, without those of size 1.
     *
     * @param order the axes, the outermost first
     */
    static List<Dimension> merged(int[] order, List<Layout> layouts) {
        long[] shape = layouts.getFirst().shape();
        List<Dimension> merged = new ArrayList<>(order.length);
        for (int i = order.length - 1; i >= 0; i--) {
            int axis = order[i];
            if (shape[axis] == 1) continue;
            if (merged.isEmpty() || !continues(merged.getLast(), axis, layouts)) merged.add(Dimension.of(shape, axis));
            else
                merged.set(
                        merged.size() - 1, new Dimension(merged.getLast().size * shape[axis], merged.getLast().axis));
        }
        return merged;
    }

    private static boolean continues(Dimension inner, int axis, List<Layout> layouts) {
        for (Layout layout : layouts) {
            if (layout.strides()[axis] != inner.size * inner.strideIn(layout)) return false;
        }
        return true;
    }

    static long[] sizes(List<Dimension> dimensions) {
        long[] sizes = new long[dimensions.size()];
        for (int i = 0; i < sizes.length; i++) sizes[i] = dimensions.get(i).size;
        return sizes;
    }

    static long[] strides(List<Dimension> dimensions, Layout layout) {
        long[] strides = new long[dimensions.size()];
        for (int i = 0; i < strides.length; i++) strides[i] = dimensions.get(i).strideIn(layout);
        return strides;
    }

    /** All bits of the numbers whose multiples a layout's rows start at, from its offset on. */
    long starts(Layout layout) {
        long starts = rows.strideIn(layout);
        for (Dimension dimension : outer) starts |= dimension.strideIn(layout);
        return starts;
    }

    /** For runs of a width, relative to the layout's offset. */
    Lattice lattice(Layout layout, int width) {
        long stride = columns.strideIn(layout);
        return new Lattice(
                Link.of(strides(outer, layout)), rows.strideIn(layout), stride, Gait.of(stride, starts(layout), width));
    }

    /** A view for a kernel of the call, which reads it. */
    <T> Sheets<T> open(Call call, View<T> view, int width) {
        return new Sheets.Laid<>(call.reads(view.read()).source(), lattice(view.layout(), width));
    }

    <T> Sheets<T> open(Call call, Formula<T> formula, int width) {
        return formula.open(new Formula.Opener() {
            @Override
            public <U> Sheets<U> open(View<U> view) {
                return Framing.this.open(call, view, width);
            }
        });
    }
}
