package dev.merapi.internal.cache;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;

/** Builds the content of an entry. {@link EntryReader} takes the same parts out in the same order. */
public final class EntryWriter {
    private byte[] bytes = new byte[1024];
    private int size;

    /** Takes seven bits a byte, as most numbers are small. */
    public EntryWriter number(long value) {
        reserve(10);
        long rest = value << 1 ^ value >> 63;
        for (; rest >>> 7 != 0; rest >>>= 7) bytes[size++] = (byte) (rest | 0x80);
        bytes[size++] = (byte) rest;
        return this;
    }

    public EntryWriter flag(boolean value) {
        return number(value ? 1 : 0);
    }

    @SuppressWarnings("EnumOrdinal") // only the same build reads an entry
    public EntryWriter constant(Enum<?> value) {
        return number(value.ordinal());
    }

    public EntryWriter bytes(byte[] value) {
        number(value.length);
        reserve(value.length);
        System.arraycopy(value, 0, bytes, size, value.length);
        size += value.length;
        return this;
    }

    /** Text with no lone surrogate, such as code or a name. */
    public EntryWriter text(String value) {
        return bytes(value.getBytes(UTF_8));
    }

    /** Any string. */
    public EntryWriter chars(String value) {
        number(value.length());
        for (int i = 0; i < value.length(); i++) number(value.charAt(i));
        return this;
    }

    private void reserve(int more) {
        if (bytes.length - size < more) bytes = Arrays.copyOf(bytes, Math.max(2 * bytes.length, size + more));
    }

    public int size() {
        return size;
    }

    /** Whether its bytes from {@code start} on are those at the same place in an entry. */
    public boolean agreesWith(EntryReader entry, int start) {
        return entry.holds(bytes, start, size);
    }

    public long fingerprint() {
        return Fingerprint.of(bytes, 0, size);
    }

    public byte[] toBytes() {
        return Arrays.copyOf(bytes, size);
    }
}
