package dev.merapi.internal.cache;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.Arrays;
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
        byte[] key = recipe.getBytes(UTF_8);
        long name = Fingerprint.of(key);
        ByteBuffer entry = cache.read(name);
        int head = Integer.BYTES + key.length;
        if (entry != null && entry.remaining() >= head && entry.getInt(0) == key.length) {
            int start = entry.arrayOffset();
            if (Arrays.equals(entry.array(), start + Integer.BYTES, start + head, key, 0, key.length))
                return Arrays.copyOfRange(entry.array(), start + head, start + entry.remaining());
        }
        byte[] binary = build.get();
        cache.write(
                name,
                ByteBuffer.allocate(head + binary.length)
                        .putInt(key.length)
                        .put(key)
                        .put(binary)
                        .array());
        return binary;
    }
}
