package dev.merapi.internal.kernel.value;

import dev.merapi.internal.kernel.Outlined;

/** Compares strings with no regard to case, as the JDK does also where surrogates lack their partners. */
final class CaseWalks implements Outlined {
    /** Some characters of a string. Nothing outside them is a surrogate's partner. */
    private record Stretch(Characters all, int from, int to) {
        static Stretch of(Text text, int from, int count) {
            Characters all = Characters.of(text);
            return new Stretch(all, from, (int) Math.min(all.length(), (long) from + count));
        }

        boolean startsPair(int at) {
            return at >= from && at < to - 1 && Character.isSurrogatePair((char) all.at(at), (char) all.at(at + 1));
        }

        /** The code point of which a character is a part. */
        int pointAround(int at) {
            int start = startsPair(at - 1) ? at - 1 : at;
            return startsPair(start)
                    ? Character.toCodePoint((char) all.at(start), (char) all.at(start + 1))
                    : all.at(at);
        }

        boolean isLatin1() {
            int at = from;
            while (at < to && all.at(at) <= 0xFF) at++;
            return at == to;
        }
    }

    private CaseWalks() {}

    /** The difference where two stretches first differ, or else that of their lengths. The offsets are not negative. */
    static int compare(Text left, int offset, int count, Text right, int rightOffset, int rightCount) {
        Stretch a = Stretch.of(left, offset, count);
        Stretch b = Stretch.of(right, rightOffset, rightCount);
        for (int i = a.from, j = b.from; i < a.to && j < b.to; i++, j++) {
            int difference = difference(a.all.at(i), b.all.at(j));
            if (difference == 0) continue;
            int mine = a.pointAround(i);
            int theirs = b.pointAround(j);
            // The JDK joins surrogates only if it holds both strings in UTF-16.
            if (Math.max(mine, theirs) <= Character.MAX_VALUE
                    || (Math.min(mine, theirs) <= 0xFF && (a.isLatin1() || b.isLatin1()))) return difference;
            difference = difference(mine, theirs);
            if (difference != 0) return difference;
            if (a.startsPair(i)) i++;
            if (b.startsPair(j)) j++;
        }
        return count - rightCount;
    }

    private static int difference(int first, int second) {
        return first == second ? 0 : folded(first) - folded(second);
    }

    private static int folded(int point) {
        return Unicode.toLowerCase(Unicode.toUpperCase(point));
    }
}
