package dev.merapi.internal.cache;

import java.util.zip.CRC32;
import java.util.zip.CRC32C;

/**
 * A hash of 64 bits, to tell changed bytes from the same ones. The polynomials of its two checksums have no common factor,
 * so it misses a change as rarely as a CRC of that width. Unlike a digest, they are fast in a JVM that has just started.
 */
public final class Fingerprint {
    private Fingerprint() {}

    public static long of(byte[] bytes) {
        return of(bytes, 0, bytes.length);
    }

    public static long of(byte[] bytes, int start, int length) {
        CRC32 high = new CRC32();
        CRC32C low = new CRC32C();
        high.update(bytes, start, length);
        low.update(bytes, start, length);
        return high.getValue() << Integer.SIZE | low.getValue();
    }
}
