package dev.merapi.internal.primitive.array.product;

import dev.merapi.error.ComputeException;
import dev.merapi.error.ErrorCode;
import dev.merapi.internal.primitive.array.Axes;
import dev.merapi.internal.primitive.array.Link;
import org.jspecify.annotations.Nullable;

/**
 * A product cut into jobs: a tile of the result, for one sheet and one slice of the sum.
 *
 * @param sheets the sizes of the batch's axes, and then the number of slices if there are several
 * @param batch the number of sheets in each slice
 */
public record ProductGrid(
        Blocking blocking,
        long rows,
        long columns,
        long depth,
        long sliceDepth,
        int tilesDown,
        int tilesAcross,
        int batch,
        int jobs,
        @Nullable Axes sheets) {
    /** Jobs go down a band of so many tiles first, so that those which run together share both factors in the cache. */
    private static final int BAND = 16;

    /** One job. Its sum runs from {@code from} to {@code to}, and its tile may reach beyond the result. */
    public record Job(@Nullable Link sheet, long row, long column, long from, long to) {}

    /** {@code sheets} is as in the record. */
    public static ProductGrid of(
            Blocking blocking, long rows, long columns, long depth, long sliceDepth, long[] sheets) {
        long down = Math.ceilDiv(rows, blocking.rows());
        long across = Math.ceilDiv(columns, blocking.columns());
        long all = Axes.count(sheets);
        if (down * across * all > Integer.MAX_VALUE / 2)
            throw new ComputeException(
                    ErrorCode.INVALID_SIZE, "a product has at most 2^30 tiles, and this has " + down * across * all);
        int batch = (int) (all / Math.ceilDiv(depth, sliceDepth));
        return new ProductGrid(
                blocking,
                rows,
                columns,
                depth,
                sliceDepth,
                (int) down,
                (int) across,
                batch,
                (int) (down * across * all),
                Axes.of(sheets));
    }

    Job job(int number) {
        int tiles = tilesDown * tilesAcross;
        int sheet = sheets == null ? 0 : quotient(number, tiles);
        int tile = number - sheet * tiles;
        int top = quotient(tile, Math.min(BAND, tilesDown) * tilesAcross) * BAND;
        int inBand = tile - top * tilesAcross;
        int height = Math.min(BAND, tilesDown - top);
        int across = quotient(inBand, height);
        long from = sheets == null ? 0 : quotient(sheet, batch) * sliceDepth;
        return new Job(
                sheets == null ? null : sheets.placeOf(sheet),
                (long) (top + inBand - across * height) * blocking.rows(),
                (long) across * blocking.columns(),
                from,
                Math.min(depth, from + sliceDepth));
    }

    /** The compiler sees that this division cannot fault. */
    private static int quotient(int dividend, int positive) {
        return Integer.divideUnsigned(dividend, Math.max(positive, 1));
    }

    /** The number of steps in a job's sum. */
    long steps(Job job) {
        return (job.to - job.from + blocking.depth() - 1) >> Integer.numberOfTrailingZeros(blocking.depth());
    }
}
