package dev.merapi.internal.driver;

import java.util.function.Supplier;

/** The disk cache and the dump of generated code, as a back end sees them while it compiles one kernel. */
public interface BuildCache {
    /**
     * The binary that {@code build} makes of {@code source} for this device, from the disk if it is there.
     *
     * @param language the file extension of the source, for dumps
     */
    byte[] binary(String language, String source, Supplier<byte[]> build);

    /** Offers generated code that is not worth caching to the dump. */
    void dump(String language, Supplier<byte[]> content);
}
