package dev.merapi.internal.cache;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.Objects;

/** Reads what an {@link EntryWriter} wrote. It throws {@link IndexOutOfBoundsException} at the entry's end. */
public final class EntryReader {
    private final byte[] bytes;
    private final int start;
    private int at;

    /** The content begins at {@code start}. */
    public EntryReader(byte[] bytes, int start) {
        this.bytes = bytes;
        this.start = start;
        this.at = start;
    }

    public void seek(int position) {
        at = start + position;
    }

    public long number() {
        long raw = 0;
        for (int shift = 0; ; shift += 7) {
            byte next = bytes[at++];
            raw |= (next & 0x7FL) << shift;
            if (next >= 0) return raw >>> 1 ^ -(raw & 1);
        }
    }

    public int integer() {
        return (int) number();
    }

    public boolean flag() {
        return number() != 0;
    }

    public <E> E constant(E[] values) {
        return values[integer()];
    }

    public byte[] bytes() {
        int length = skip();
        return Arrays.copyOfRange(bytes, at - length, at);
    }

    public String text() {
        int length = skip();
        return new String(bytes, at - length, length, UTF_8);
    }

    private int skip() {
        int length = integer();
        at = Objects.checkFromIndexSize(at, length, bytes.length) + length;
        return length;
    }

    public String chars() {
        char[] chars = new char[Objects.checkIndex(integer(), bytes.length)];
        for (int i = 0; i < chars.length; i++) chars[i] = (char) number();
        return new String(chars);
    }

    boolean holds(byte[] others, int from, int to) {
        return start + to <= bytes.length && Arrays.equals(bytes, start + from, start + to, others, from, to);
    }
}
