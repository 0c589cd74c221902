package dev.merapi.internal.kernel;

import org.jspecify.annotations.Nullable;

/**
 * What is known of a launch when its kernel compiles.
 *
 * @param threads the size of every block, which is then one-dimensional and whole; or 0 if any grid may come
 * @param blocksPerUnit how many blocks should fit one compute unit, which caps the registers; or 0 for no wish
 */
public record BlockShape(int threads, int blocksPerUnit) implements Specialized {
    public static final BlockShape ANY = new BlockShape(0, 0);

    // Every launch compares its shape, and a record's own methods are slow until HotSpot has compiled them fully.
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof BlockShape that && threads == that.threads && blocksPerUnit == that.blocksPerUnit;
    }

    @Override
    public int hashCode() {
        return threads * 31 + blocksPerUnit;
    }
}
