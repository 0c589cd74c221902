package dev.merapi.internal.kernel.value;

import dev.merapi.internal.kernel.Outlined;
import java.lang.foreign.MemorySegment;
import java.math.BigDecimal;

/**
 * The start of a device's string, as numbers for a message. The host builds a message when the string's memory may be gone.
 *
 * @param high that of the {@link Text}
 */
public record Excerpt(long high, long a, long b, long c, long d, long e, long f) implements Outlined {
    /** In a kernel. */
    static Excerpt of(Text text) {
        Characters all = Characters.of(text);
        long end = (long) all.length() << text.shift();
        return new Excerpt(
                text.high(),
                all.bytesAt(0),
                all.bytesAt(Math.min(8, end)),
                all.bytesAt(Math.min(16, end)),
                all.bytesAt(Math.min(24, end)),
                all.bytesAt(Math.min(32, end)),
                all.bytesAt(Math.min(40, end)));
    }

    /** On the host: the string, with three dots for what is missing. No pair of surrogates is parted. */
    static String string(long high, long a, long b, long c, long d, long e, long f) {
        Text text = new Text(0, high);
        MemorySegment bytes = MemorySegment.ofArray(new long[] {a, b, c, d, e, f});
        int length = Math.min(text.length(), (int) bytes.byteSize() >> text.shift());
        String start = HostText.read(bytes, 0, length, text.shift());
        if (length == text.length()) return start;
        return start.substring(0, Character.isHighSurrogate(start.charAt(length - 1)) ? length - 1 : length) + "...";
    }

    /** On the host: a decimal, which a message always has whole. */
    static BigDecimal decimal(long high, long low, int scale) {
        return new Decimal(high, low, scale).toBigDecimal();
    }
}
