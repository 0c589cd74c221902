package dev.merapi.internal.primitive.tuned;

/** A range cut into tiles, one for each block: whole ones first, and then ragged ones that test each index. */
record Tiling(Geometry geometry, long count, long wholeTiles) {
    Tiling(Geometry geometry, long count) {
        this(geometry, count, count / geometry.tileSize());
    }

    long blocks() {
        return wholeTiles + Math.ceilDiv(count - wholeTiles * geometry.tileSize(), geometry.raggedSize());
    }

    /** In a kernel: which kind of tile this block has. A kernel calls its code once for each kind, so that each copy has its own constants. */
    boolean isWhole() {
        return Threads.block() < wholeTiles;
    }

    Share whole() {
        long ahead = (long) geometry.prefetchTiles() * geometry.tileSize();
        return Share.of(
                true,
                (long) Threads.block() * geometry.tileSize(),
                geometry.tileSize(),
                geometry.rows(),
                geometry.width(),
                ahead,
                geometry.warps());
    }

    Share ragged() {
        long start = wholeTiles * geometry.tileSize() + (Threads.block() - wholeTiles) * geometry.raggedSize();
        return Share.of(
                false, start, (int) Math.min(count - start, geometry.raggedSize()), geometry.raggedRows(), 1, 0, 0);
    }
}
