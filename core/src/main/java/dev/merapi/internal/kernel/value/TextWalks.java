package dev.merapi.internal.kernel.value;

import dev.merapi.internal.kernel.Outlined;

/** The operations on strings that need a loop. A sort has many copies of its comparator, so these stay out of line. */
final class TextWalks implements Outlined {
    private TextWalks() {}

    static boolean equal(Text left, Text right) {
        return left.length() == right.length() && matches(left, 0, right, 0, left.length());
    }

    static int compare(Text left, Text right) {
        Characters a = Characters.of(left);
        Characters b = Characters.of(right);
        boolean same = left.isLong() && right.isLong() && left.low() == right.low() && left.shift() == right.shift();
        int difference = same ? 0 : a.difference(0, b, 0, Math.min(a.length(), b.length()));
        return difference != 0 ? difference : a.length() - b.length();
    }

    /** The offsets are not negative. */
    static boolean matches(Text left, int offset, Text right, int rightOffset, int count) {
        Characters a = Characters.of(left);
        Characters b = Characters.of(right);
        int common = Math.min(count, Math.min(a.length() - offset, b.length() - rightOffset));
        return a.difference(offset, b, rightOffset, common) == 0;
    }

    static int hashCode(Text text) {
        Characters all = Characters.of(text);
        int hash = 0;
        for (long done = 0; done < all.length(); done += 4) {
            long four = all.fourAt(done);
            for (int i = 0; i < 4; i++)
                hash = done + i < all.length() ? 31 * hash + (char) (four >>> (Character.SIZE * i)) : hash;
        }
        return hash;
    }

    static long mix(long seed, Text text) {
        Characters all = Characters.of(text);
        long hash = Hashes.mix(seed, all.length());
        for (long left = all.length(); left > 0; left -= 4) {
            long four = all.fourAt(all.length() - left);
            hash = Hashes.mix(hash, left < 4 ? four & ((1L << (Character.SIZE * left)) - 1) : four);
        }
        return hash;
    }

    static int indexOf(Text text, Text wanted, int from) {
        Characters all = Characters.of(text);
        Characters part = Characters.of(wanted);
        int start = Math.min(Math.max(from, 0), all.length());
        int count = part.length();
        if (count == 0) return start;
        return all.find(
                start,
                count,
                part.at(0),
                part.at(count - 1),
                at -> count <= 2 || all.difference(at, part, 0, count) == 0);
    }

    static int indexOf(Text text, int codePoint, int from) {
        if (!Character.isValidCodePoint(codePoint)) return -1;
        return Characters.of(text)
                .find(
                        Math.max(from, 0),
                        Character.charCount(codePoint),
                        firstOf(codePoint),
                        lastOf(codePoint),
                        _ -> true);
    }

    static int lastIndexOf(Text text, Text wanted, int from) {
        Characters all = Characters.of(text);
        Characters part = Characters.of(wanted);
        for (int at = Math.min(from, all.length() - part.length()); at >= 0; at--) {
            if (all.difference(at, part, 0, part.length()) == 0) return at;
        }
        return -1;
    }

    static int lastIndexOf(Text text, int codePoint, int from) {
        if (!Character.isValidCodePoint(codePoint)) return -1;
        Characters all = Characters.of(text);
        int count = Character.charCount(codePoint);
        for (int at = Math.min(from, all.length() - count); at >= 0; at--) {
            if (all.at(at) == firstOf(codePoint) && all.at(at + count - 1) == lastOf(codePoint)) return at;
        }
        return -1;
    }

    private static int firstOf(int codePoint) {
        return Character.isBmpCodePoint(codePoint) ? codePoint : Character.highSurrogate(codePoint);
    }

    private static int lastOf(int codePoint) {
        return Character.isBmpCodePoint(codePoint) ? codePoint : Character.lowSurrogate(codePoint);
    }

    /** So many characters from an index, all of which are within the string's length. */
    static Text part(Text text, int from, int count) {
        Text view = Text.at(text.low() + ((long) from << text.shift()), count, text.shift() != 0);
        if (count > Text.MOST_SHORT) return view;
        Characters all = Characters.of(text);
        int start = Math.min(from, all.length());
        if (text.shift() == 0) return Text.ofBytes(all.wordAt(start), all.wordAt(start + 8L), count);
        Text narrow = new Text(0, 0);
        for (int i = 0; i < count; i++) {
            int c = all.at(start + i);
            if (c > 0xFF) return view;
            narrow = narrow.followedBy(c);
        }
        return narrow;
    }

    /** @param unicode whether white space goes, and not what is up to a blank */
    static Text trim(Text text, boolean start, boolean end, boolean unicode) {
        Characters all = Characters.of(text);
        int from = 0;
        int to = all.length();
        while (start && from < to && isSpace(all.at(from), unicode)) from++;
        while (end && from < to && isSpace(all.at(to - 1), unicode)) to--;
        return part(text, from, to - from);
    }

    private static boolean isSpace(int c, boolean unicode) {
        return unicode ? Unicode.isWhitespace(c) : c <= ' ';
    }
}
