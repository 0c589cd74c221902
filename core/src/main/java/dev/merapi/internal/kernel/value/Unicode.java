package dev.merapi.internal.kernel.value;

import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/**
 * Stands in for the methods of {@link Character} that reach the JDK's closed tables. The others, such as {@code isLetter}, call
 * these. Each table is read off the running JDK when a kernel first needs it, so it has that JDK's version of Unicode.
 */
public final class Unicode {
    private static final int TYPE = 0xFF;
    private static final int LOWER = 1 << 8;
    private static final int UPPER = 1 << 9;
    private static final int ALPHABETIC = 1 << 10;

    /** A function of code points, as the runs in which it is constant. Each of Latin-1 is a run, and so needs no search. */
    @SuppressWarnings("ArrayRecordComponent") // never changed and never compared
    private record Runs(int[] starts, int[] values) {
        private static final int DIRECT = 256;

        /** The last run is that of all numbers that are no code points. */
        static Runs of(IntUnaryOperator function) {
            IntStream.Builder starts = IntStream.builder();
            for (int point = 0, before = 0; point <= Character.MAX_CODE_POINT + 1; point++) {
                int value = function.applyAsInt(point);
                if (point <= DIRECT || value != before) starts.add(point);
                before = value;
            }
            int[] all = starts.build().toArray();
            return new Runs(all, IntStream.of(all).map(function).toArray());
        }

        int at(int point) {
            int run = point;
            if (point < 0 || point >= DIRECT) {
                run = DIRECT;
                for (int left = starts.length - DIRECT; left > 1; left -= left / 2) {
                    if (Integer.compareUnsigned(starts[run + left / 2], point) <= 0) run += left / 2;
                }
            }
            return values[run];
        }
    }

    private static final class Traits {
        static final Runs TABLE = Runs.of(point -> Character.getType(point)
                | (Character.isLowerCase(point) ? LOWER : 0)
                | (Character.isUpperCase(point) ? UPPER : 0)
                | (Character.isAlphabetic(point) ? ALPHABETIC : 0));
    }

    private static final class Cases {
        static final Runs UP = Runs.of(point -> Character.toUpperCase(point) - point);
        static final Runs DOWN = Runs.of(point -> Character.toLowerCase(point) - point);
    }

    private static final class Digits {
        static final Runs TABLE = Runs.of(point -> Character.digit(point, Character.MAX_RADIX));
    }

    private static final class Numbers {
        static final Runs TABLE = Runs.of(Character::getNumericValue);
    }

    private Unicode() {}

    public static int getType(int point) {
        return Traits.TABLE.at(point) & TYPE;
    }

    public static boolean isDigit(int point) {
        return getType(point) == Character.DECIMAL_DIGIT_NUMBER;
    }

    public static boolean isLowerCase(int point) {
        return (Traits.TABLE.at(point) & LOWER) != 0;
    }

    public static boolean isUpperCase(int point) {
        return (Traits.TABLE.at(point) & UPPER) != 0;
    }

    public static boolean isAlphabetic(int point) {
        return (Traits.TABLE.at(point) & ALPHABETIC) != 0;
    }

    /** So few need no table. */
    public static boolean isWhitespace(int point) {
        if (point <= ' ') return (point >= '\t' && point <= '\r') || point >= 0x1C;
        if (point >= 0x2000 && point <= 0x200A) return point != 0x2007;
        return point == 0x1680 || point == 0x2028 || point == 0x2029 || point == 0x205F || point == 0x3000;
    }

    public static int toUpperCase(int point) {
        return point + Cases.UP.at(point);
    }

    public static int toLowerCase(int point) {
        return point + Cases.DOWN.at(point);
    }

    public static int digit(int point, int radix) {
        int value = Digits.TABLE.at(point);
        return radix >= Character.MIN_RADIX && radix <= Character.MAX_RADIX && value < radix ? value : -1;
    }

    public static int getNumericValue(int point) {
        return Numbers.TABLE.at(point);
    }
}
