package dev.merapi.internal.primitive.tuned;

import java.util.function.Consumer;

/** A range cut into tiles, one for each block: whole ones first, and then ragged ones that test each index. */
record Tiling(Geometry geometry, long count, long wholeTiles) {
    Tiling(Geometry geometry, long count) {
        this(geometry, count, count / geometry.tileSize());
    }

    long blocks() {
        return wholeTiles + Math.ceilDiv(count - wholeTiles * geometry.tileSize(), geometry.raggedSize());
    }

    /** In a kernel: runs the code for this block's kind of tile. Each kind gets a copy with its own constants. */
    void share(Consumer<Share> work) {
        long block = Threads.block();
        if (block < wholeTiles) {
            long ahead = (long) geometry.prefetchTiles() * geometry.tileSize();
            work.accept(Share.of(
                    true, block * geometry.tileSize(), geometry.tileSize(), geometry.rows(), geometry.width(), ahead));
        } else {
            long start = wholeTiles * geometry.tileSize() + (block - wholeTiles) * geometry.raggedSize();
            work.accept(Share.of(
                    false, start, (int) Math.min(count - start, geometry.raggedSize()), geometry.raggedRows(), 1, 0));
        }
    }
}
