package dev.merapi.internal.kernel;

/**
 * What is known of a launch when its kernel compiles.
 *
 * @param threads the size of every block, which is then one-dimensional and whole; or 0 if any grid may come
 * @param blocksPerUnit how many blocks should fit one compute unit, which caps the registers; or 0 for no wish
 */
public record BlockShape(int threads, int blocksPerUnit) implements Specialized {
    public static final BlockShape ANY = new BlockShape(0, 0);
}
