package dev.merapi.internal.primitive.array;

import dev.merapi.internal.primitive.Tile;
import org.jspecify.annotations.Nullable;

/** Where the elements of a stack of sheets lie in a range. */
public record Lattice(@Nullable Link sheetStrides, long rowStride, long columnStride, Gait gait) {
    public long offsetOf(@Nullable Link sheet) {
        return Link.offset(sheetStrides, sheet);
    }

    Tile tileOf(Run run) {
        long start = offsetOf(run.sheet()) + run.row() * rowStride;
        if (gait == Gait.REPEATED) return new Tile(start, 1, 1, 0);
        if (gait == Gait.STRIDED) return new Tile(start + run.column() * columnStride, run.width(), 1, columnStride);
        int width = Math.min(gait.alignment, Integer.lowestOneBit(run.width()));
        return new Tile(start + run.column(), run.width() / width, width, width);
    }
}
