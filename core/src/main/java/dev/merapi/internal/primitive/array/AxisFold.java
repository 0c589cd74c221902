package dev.merapi.internal.primitive.array;

import dev.merapi.internal.primitive.tuned.tile.Combiner;
import dev.merapi.internal.runtime.operation.Workspace;
import org.jspecify.annotations.Nullable;

/**
 * A reduction along an axis, or a pass of one that leaves a total for each piece of the axis.
 *
 * @param sheets the sizes of the result's other axes, the innermost first
 * @param outputs the size of the result's innermost axis
 * @param length the size of the reduced axis
 */
@SuppressWarnings("ArrayRecordComponent") // never changed and never compared
public record AxisFold(long[] sheets, long outputs, long length) {
    /** How its threads share the work. */
    public sealed interface Plan permits RowReduction.Plan, ColumnReduction.Plan, StripReduction.Plan {
        /** How many totals each result has after this pass. */
        long pieces();

        /** The width of the runs that it reads. */
        int width();

        /** {@code initial} is only for the last pass. */
        <T> void launch(
                Workspace work, AxisFold fold, Sheets<T> in, Combiner<T> combiner, @Nullable T initial, Outlet<?> out);
    }

    /** The number of results. */
    long count() {
        return outputs * Axes.count(sheets);
    }
}
