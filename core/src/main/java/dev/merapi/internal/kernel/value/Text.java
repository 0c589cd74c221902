package dev.merapi.internal.kernel.value;

import java.nio.charset.StandardCharsets;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A string in two words. One of up to 15 Latin-1 characters is always <em>short</em>: its characters are the bytes of both words,
 * padded with zeros, and the last byte is its length. Any other is <em>long</em>, and has the top bit of {@code high} set, the
 * next one if it is in UTF-16, and its length in the low 31. Its {@code low} is a {@linkplain #place place} in one of the context's
 * chunks of text. So zeros are the empty string, and a substring needs no memory.
 *
 * <p>Any bits are safe to read as a string, such as those that a race or a fault leaves.
 */
public record Text(long low, long high) implements Comparable<Text> {
    public static final int MOST_SHORT = 15;

    /** A chunk has so many bytes after its last string, since characters are read in whole words. */
    public static final int SLACK = 32;

    public static final int MOST_CHUNKS = 1 << 18;

    private static final int OFFSET_BITS = 40;
    private static final int LENGTH_SHIFT = 56;
    private static final int WIDE_SHIFT = 62;

    /** In a kernel, this and {@link #asString} are free casts. On the host it takes only a {@linkplain #isShort(String) short} string. */
    public static Text of(String string) {
        Text text = new Text(0, 0);
        for (int i = 0; i < string.length(); i++) text = text.followedBy(string.charAt(i));
        return text;
    }

    public String asString() {
        byte[] characters = new byte[shortLength()];
        for (int i = 0; i < characters.length; i++) characters[i] = (byte) shortAt(i);
        return new String(characters, StandardCharsets.ISO_8859_1);
    }

    /** On the host. */
    public static boolean isShort(String string) {
        return string.length() <= MOST_SHORT && !isWide(string);
    }

    /** Whether it needs UTF-16. */
    public static boolean isWide(String string) {
        for (int i = 0; i < string.length(); i++) {
            if (string.charAt(i) > 0xFF) return true;
        }
        return false;
    }

    /** A long string. */
    public static Text at(long place, int length, boolean wide) {
        return new Text(place, Long.MIN_VALUE | (wide ? 1L << WIDE_SHIFT : 0) | length);
    }

    public static long place(int chunk, long offset) {
        return (long) chunk << OFFSET_BITS | offset;
    }

    /** A short string that has room for it, with one more Latin-1 character. */
    public Text followedBy(int c) {
        int length = shortLength();
        long bits = (long) c << (Byte.SIZE * length);
        return new Text(length < 8 ? low | bits : low, (length < 8 ? high : high | bits) + (1L << LENGTH_SHIFT));
    }

    /** The short string of so many of the bytes of two words. */
    static Text ofBytes(long first, long second, int length) {
        long mask = (1L << (Byte.SIZE * length)) - 1;
        return new Text(
                length < 8 ? first & mask : first, (length < 8 ? 0 : second & mask) | (long) length << LENGTH_SHIFT);
    }

    public boolean isLong() {
        return high < 0;
    }

    public int chunk() {
        return (int) (low >>> OFFSET_BITS) & (MOST_CHUNKS - 1);
    }

    public long offset() {
        return low & ((1L << OFFSET_BITS) - 1);
    }

    /** 1 for UTF-16, and 0 for Latin-1. */
    public int shift() {
        return (int) ((high >> 63) & (high >>> WIDE_SHIFT)) & 1;
    }

    /** Those of its characters. */
    public long bytes() {
        return (long) length() << shift();
    }

    private int shortLength() {
        return (int) (high >>> LENGTH_SHIFT) & MOST_SHORT;
    }

    /** The second word of a short string's characters. */
    long tail() {
        return high & ((1L << LENGTH_SHIFT) - 1);
    }

    private int shortAt(int index) {
        return (int) ((index < 8 ? low : high) >>> (Byte.SIZE * index)) & 0xFF;
    }

    private boolean areShort(Text other) {
        return (high | other.high) >= 0;
    }

    /** Adds the characters to a hash, in a way that does not depend on how they are stored. */
    public long mixedInto(long hash) {
        return isLong() ? TextWalks.mix(hash, this) : Hashes.mix(hash, low + high * (hash | 1));
    }

    // The methods of String.

    public int length() {
        return isLong() ? (int) high & Integer.MAX_VALUE : shortLength();
    }

    public boolean isEmpty() {
        return high == 0;
    }

    public char charAt(int index) {
        int length = length();
        if (index < 0 || index >= length)
            throw new StringIndexOutOfBoundsException("Index " + index + " out of bounds for length " + length);
        return (char) (isLong() ? Characters.of(this).at(index) : shortAt(index));
    }

    public int codePointAt(int index) {
        char first = charAt(index);
        char second = Character.isHighSurrogate(first) && index + 1 < length() ? charAt(index + 1) : 0;
        return Character.isLowSurrogate(second) ? Character.toCodePoint(first, second) : first;
    }

    public int codePointBefore(int index) {
        char second = charAt(index - 1);
        char first = Character.isLowSurrogate(second) && index > 1 ? charAt(index - 2) : 0;
        return Character.isHighSurrogate(first) ? Character.toCodePoint(first, second) : second;
    }

    public int codePointCount(int from, int to) {
        Objects.checkFromToIndex(from, to, length());
        int count = to - from;
        for (int i = from + 1; i < to && shift() != 0; i++) {
            if (Character.isSurrogatePair(charAt(i - 1), charAt(i))) count--;
        }
        return count;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Text that && contentEquals(that);
    }

    public boolean contentEquals(Text other) {
        return ((low ^ other.low) | (high ^ other.high)) == 0
                || ((high & other.high) < 0 && TextWalks.equal(this, other));
    }

    @Override
    public int hashCode() {
        return TextWalks.hashCode(this);
    }

    @Override
    public int compareTo(Text other) {
        if (!areShort(other)) return TextWalks.compare(this, other);
        long first = low ^ other.low;
        int at = (first != 0 ? Long.numberOfTrailingZeros(first) : 64 + Long.numberOfTrailingZeros(high ^ other.high))
                >> 3;
        return at < Math.min(shortLength(), other.shortLength())
                ? shortAt(at) - other.shortAt(at)
                : shortLength() - other.shortLength();
    }

    public boolean startsWith(Text prefix) {
        if (!areShort(prefix)) return startsWith(prefix, 0);
        Text start = ofBytes(low, high, prefix.shortLength());
        return prefix.shortLength() <= shortLength() && start.contentEquals(prefix);
    }

    public boolean startsWith(Text prefix, int offset) {
        return regionMatches(offset, prefix, 0, prefix.length());
    }

    public boolean endsWith(Text suffix) {
        return startsWith(suffix, length() - suffix.length());
    }

    public boolean regionMatches(int offset, Text other, int otherOffset, int count) {
        return regionMatches(false, offset, other, otherOffset, count);
    }

    public boolean regionMatches(boolean ignoreCase, int offset, Text other, int otherOffset, int count) {
        return offset >= 0
                && otherOffset >= 0
                && offset <= (long) length() - count
                && otherOffset <= (long) other.length() - count
                && (ignoreCase
                        ? CaseWalks.compare(this, offset, count, other, otherOffset, count) == 0
                        : TextWalks.matches(this, offset, other, otherOffset, count));
    }

    public boolean equalsIgnoreCase(@Nullable Text other) {
        return other != null && length() == other.length() && compareToIgnoreCase(other) == 0;
    }

    public int compareToIgnoreCase(Text other) {
        return CaseWalks.compare(this, 0, length(), other, 0, other.length());
    }

    public boolean contains(Text part) {
        return indexOf(part, 0) >= 0;
    }

    public int indexOf(Text part) {
        return indexOf(part, 0);
    }

    public int indexOf(Text part, int from) {
        return TextWalks.indexOf(this, part, from);
    }

    public int indexOf(Text part, int from, int to) {
        return shifted(substring(from, to).indexOf(part), from);
    }

    public int indexOf(int codePoint) {
        return indexOf(codePoint, 0);
    }

    public int indexOf(int codePoint, int from) {
        return TextWalks.indexOf(this, codePoint, from);
    }

    public int indexOf(int codePoint, int from, int to) {
        return shifted(substring(from, to).indexOf(codePoint), from);
    }

    private static int shifted(int found, int by) {
        return found < 0 ? found : found + by;
    }

    public int lastIndexOf(Text part) {
        return lastIndexOf(part, Integer.MAX_VALUE);
    }

    public int lastIndexOf(Text part, int from) {
        return TextWalks.lastIndexOf(this, part, from);
    }

    public int lastIndexOf(int codePoint) {
        return lastIndexOf(codePoint, Integer.MAX_VALUE);
    }

    public int lastIndexOf(int codePoint, int from) {
        return TextWalks.lastIndexOf(this, codePoint, from);
    }

    public Text substring(int from) {
        return substring(from, length());
    }

    public Text substring(int from, int to) {
        int length = length();
        if (from < 0 || from > to || to > length) {
            throw new StringIndexOutOfBoundsException(
                    "Range [" + from + ", " + to + ") out of bounds for length " + length);
        }
        return TextWalks.part(this, from, to - from);
    }

    public Text subSequence(int from, int to) {
        return substring(from, to);
    }

    public Text trim() {
        return TextWalks.trim(this, true, true, false);
    }

    public Text strip() {
        return TextWalks.trim(this, true, true, true);
    }

    public Text stripLeading() {
        return TextWalks.trim(this, true, false, true);
    }

    public Text stripTrailing() {
        return TextWalks.trim(this, false, true, true);
    }

    public boolean isBlank() {
        return stripLeading().isEmpty();
    }
}
