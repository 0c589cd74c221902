package dev.merapi.internal.primitive.tuned.tile;

import dev.merapi.internal.kernel.BlockShape;
import dev.merapi.internal.kernel.Intrinsics;
import dev.merapi.internal.kernel.Specialized;
import dev.merapi.internal.primitive.Scheduling;
import org.jspecify.annotations.Nullable;

/**
 * How a block is laid over its tile. Each warp has a contiguous part, in rows; in a row each lane has {@code width}
 * neighbouring elements.
 *
 * @param raggedRows the rows of the smaller tiles, one element wide, that cover what whole tiles leave
 * @param blocksPerUnit how many blocks should be resident on one unit
 * @param prefetchTiles how many tiles ahead a block fetches into the cache, or 0
 */
public record Geometry(
        int threads, int rows, int width, int raggedRows, int blocksPerUnit, int prefetchTiles, Scheduling scheduling)
        implements Specialized {
    public int slots() {
        return rows * width;
    }

    /** In a kernel. */
    public int warps() {
        return threads / Intrinsics.warpSize();
    }

    public int tileSize() {
        return threads * slots();
    }

    public int raggedSize() {
        return threads * raggedRows;
    }

    // Every launch compares its geometry, and a record's own methods are slow until HotSpot has compiled them fully.
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Geometry that
                && threads == that.threads
                && rows == that.rows
                && width == that.width
                && raggedRows == that.raggedRows
                && blocksPerUnit == that.blocksPerUnit
                && prefetchTiles == that.prefetchTiles
                && scheduling.equals(that.scheduling);
    }

    @Override
    public int hashCode() {
        return (threads * 31 + rows) * 31 + width;
    }

    public BlockShape shape() {
        return new BlockShape(threads, blocksPerUnit);
    }
}
