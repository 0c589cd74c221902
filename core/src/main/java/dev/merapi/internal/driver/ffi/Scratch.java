package dev.merapi.internal.driver.ffi;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.List;

/** Zeroed native memory for the arguments and results of a few calls, named by address. Not for hot paths. */
public final class Scratch implements AutoCloseable {
    private final Arena arena = Arena.ofConfined();

    public long zeros(long bytes) {
        return arena.allocate(Math.max(bytes, Long.BYTES), 16).address();
    }

    /** Room for one result. A narrower one lands in the low half, as all supported hosts are little-endian. */
    public long word() {
        return zeros(Long.BYTES);
    }

    public long words(long... values) {
        long address = zeros((long) values.length * Long.BYTES);
        MemorySegment.copy(values, 0, view(address, (long) values.length * Long.BYTES), JAVA_LONG, 0, values.length);
        return address;
    }

    public long ints(int... values) {
        return arena.allocateFrom(ValueLayout.JAVA_INT, values).address();
    }

    /** A copy of the bytes, and a zero after them. */
    public long bytes(byte[] content) {
        long address = zeros(content.length + 1L);
        MemorySegment.copy(content, 0, view(address, content.length), JAVA_BYTE, 0, content.length);
        return address;
    }

    public long text(String text) {
        return arena.allocateFrom(text).address();
    }

    /** An array of C strings. */
    public long texts(List<String> texts) {
        return words(texts.stream().mapToLong(this::text).toArray());
    }

    public static long wordAt(long address) {
        return view(address, Long.BYTES).get(JAVA_LONG, 0);
    }

    public static byte[] bytesAt(long address, long bytes) {
        return view(address, bytes).toArray(JAVA_BYTE);
    }

    /** The C string at an address, or an empty one for the null pointer. */
    public static String textAt(long address) {
        return address == 0 ? "" : view(address, Integer.MAX_VALUE).getString(0);
    }

    @SuppressWarnings("restricted") // The addresses are our own, or a driver's answers.
    private static MemorySegment view(long address, long bytes) {
        return MemorySegment.ofAddress(address).reinterpret(bytes);
    }

    @Override
    public void close() {
        arena.close();
    }
}
