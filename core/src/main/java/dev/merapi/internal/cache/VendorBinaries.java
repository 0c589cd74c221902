package dev.merapi.internal.cache;

import java.util.List;
import java.util.function.Supplier;

/**
 * What the vendors' compilers make of source code. An entry holds its whole source, and so outlasts any change to the
 * program that leaves the kernel's code as it is.
 */
public final class VendorBinaries {
    private VendorBinaries() {}

    /**
     * The binary that {@code build} makes, from the disk if it is there.
     *
     * @param compiler names the architecture and the driver's version: all of the device that the binary depends on
     */
    public static byte[] of(String compiler, List<String> options, String source, Supplier<byte[]> build) {
        DiskCache cache = DiskCache.configured();
        return cache == null ? build.get() : of(cache, compiler + "\0" + options + "\0" + source, build);
    }

    static byte[] of(DiskCache cache, String recipe, Supplier<byte[]> build) {
        EntryWriter key = new EntryWriter().text(recipe);
        long name = key.fingerprint();
        EntryReader entry = cache.read(name);
        if (entry != null && key.agreesWith(entry, 0)) {
            entry.seek(key.size());
            return entry.bytes();
        }
        byte[] binary = build.get();
        cache.write(name, key.bytes(binary).toBytes());
        return binary;
    }
}
