package dev.merapi.internal.driver.cudalike;

import dev.merapi.error.ComputeException;
import dev.merapi.error.ErrorCode;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;

/** Untrusted little-endian bytes. Reading past their end throws INVALID_BINARY. */
public final class Image {
    private final ByteBuffer bytes;

    private Image(ByteBuffer bytes) {
        this.bytes = bytes.order(ByteOrder.LITTLE_ENDIAN);
    }

    public static Image of(byte[] bytes) {
        return new Image(ByteBuffer.wrap(bytes));
    }

    public static ComputeException invalid(String reason) {
        return new ComputeException(ErrorCode.INVALID_BINARY, reason);
    }

    public int size() {
        return bytes.capacity();
    }

    /** A part, which the message calls {@code what} if it does not fit. Offset and size are unsigned. */
    public Image part(long offset, long size, String what) {
        if (offset < 0 || size < 0 || offset > size() - size) {
            throw invalid("the binary is cut short or damaged: " + what + " of " + Long.toUnsignedString(size)
                    + " bytes at " + Long.toUnsignedString(offset) + " does not fit in " + size() + " bytes");
        }
        return new Image(bytes.slice((int) offset, (int) size));
    }

    /** An unsigned number of 1 to 8 bytes. */
    public long number(long offset, int width) {
        ByteBuffer field = part(offset, width, "a field").bytes;
        long value = 0;
        for (int i = width - 1; i >= 0; i--) value = value << 8 | Byte.toUnsignedLong(field.get(i));
        return value;
    }

    /** Whether the first bytes are the given Latin-1 characters. */
    public boolean startsWith(String magic) {
        return size() >= magic.length()
                && bytes.slice(0, magic.length()).equals(StandardCharsets.ISO_8859_1.encode(magic));
    }

    /** All of the bytes, as UTF-8. */
    public String text() {
        return StandardCharsets.UTF_8.decode(bytes.duplicate()).toString();
    }

    /** The zero-terminated text at an offset. */
    String textAt(long offset) {
        long end = offset;
        while (number(end, 1) != 0) end++;
        return part(offset, end - offset, "a name").text();
    }
}
