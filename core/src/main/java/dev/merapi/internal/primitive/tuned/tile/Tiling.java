package dev.merapi.internal.primitive.tuned.tile;

/** A range cut into tiles, one for each block: whole ones first, and then ragged ones that test each index. */
public record Tiling(Geometry geometry, long count, long wholeTiles) {
    public Tiling(Geometry geometry, long count) {
        this(geometry, count, count / geometry.tileSize());
    }

    public long blocks() {
        return wholeTiles + Math.ceilDiv(count - wholeTiles * geometry.tileSize(), geometry.raggedSize());
    }

    /** In a kernel: which kind of tile a block has. A kernel calls its code once for each kind, so that each copy has its own constants. */
    public boolean isWhole(int block) {
        return block < wholeTiles;
    }

    public Share whole(int block) {
        long ahead = (long) geometry.prefetchTiles() * geometry.tileSize();
        return Share.of(
                true,
                (long) block * geometry.tileSize(),
                geometry.tileSize(),
                geometry.rows(),
                geometry.width(),
                ahead,
                geometry.warps());
    }

    public Share ragged(int block) {
        long start = wholeTiles * geometry.tileSize() + (block - wholeTiles) * geometry.raggedSize();
        return Share.of(
                false, start, (int) Math.min(count - start, geometry.raggedSize()), geometry.raggedRows(), 1, 0, 0);
    }
}
