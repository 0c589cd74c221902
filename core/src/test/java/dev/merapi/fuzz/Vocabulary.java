package dev.merapi.fuzz;

import java.util.function.Supplier;

/** The types and helpers that generated methods use. They are public because another class loader holds those. */
@SuppressWarnings("MutablePublicArray") // Static tables are among the constructs under test.
public final class Vocabulary {
    public static final int[] TABLE = {3, -1, 4, 1 << 30, -5, 9, Integer.MIN_VALUE, 6};
    public static final double[] REALS = {0.5, -0.0, 1e300, -7.25};
    public static final Point ORIGIN = new Point(0, 0);

    // Fields that are not final reach a kernel as captured objects do. Some are equal, and some the same.
    public static Point home = ORIGIN;
    public static Point away = new Point(0, 0);
    public static int[] scores = TABLE;
    public static int[] ranks = TABLE.clone();
    public static int window = 2;

    private Vocabulary() {}

    /** The argument of every generated method. */
    public record Input(
            int i, int j, long l, long m, float f, float g, double d, double e, byte b, short s, char c, boolean z) {}

    public record Point(int x, float y) {
        public Point plus(Point other) {
            return new Point(x + other.x, y + other.y);
        }
    }

    public record Pair<A, B>(A first, B second) {}

    public enum Suit {
        CLUBS,
        HEARTS,
        SPADES
    }

    public sealed interface Shape {}

    public record Dot() implements Shape {}

    public record Circle(double radius) implements Shape {}

    public record Box(Point corner, long side) implements Shape {}

    /** An exception with a field. */
    public static final class Planned extends RuntimeException {
        private static final long serialVersionUID = 1L;
        public final long weight;

        public Planned(long weight) {
            this.weight = weight;
        }
    }

    /** A short-lived object with state. */
    public static final class Tally {
        public long total;

        public Tally(long total) {
            this.total = total;
        }

        public int add(int amount) {
            total = total * 3 + amount;
            return (int) total;
        }
    }

    /** Nothing but identity tells two of one rank apart. */
    public static final class Team {
        public static final Team FIRST = new Team(1);
        public static Team leader = FIRST;
        public static Team runnerUp = new Team(1);
        public static Team absent;

        public final int rank;

        public Team(int rank) {
            this.rank = rank;
        }
    }

    /** With a NaN, it equals not even itself. */
    public record Reading(float value) {
        @Override
        public boolean equals(Object other) {
            return other instanceof Reading that && value == that.value;
        }

        @Override
        public int hashCode() {
            return (int) value;
        }
    }

    public static int rankOf(Team team) {
        return team == null ? -1 : team.rank;
    }

    public static Supplier<Team> supplierOf(Team team) {
        return () -> team;
    }

    public static Supplier<Team> nobody() {
        return () -> null;
    }

    public static int twice(java.util.function.IntUnaryOperator function, int value) {
        return function.applyAsInt(function.applyAsInt(value));
    }

    public static <T> T pick(boolean first, T a, T b) {
        return first ? a : b;
    }

    public static int collatz(int start) {
        int value = start;
        for (int step = 0; step < 5; step++) {
            if (value == 1) return step;
            value = (value & 1) == 0 ? value >> 1 : 3 * value + 1;
        }
        return value;
    }

    /** A change in either argument changes the result. */
    public static long mix(long hash, long value) {
        return Long.rotateLeft(hash, 7) * 0x9E37_79B9_7F4A_7C15L + value;
    }

    /** All NaNs count as one, since their payloads may differ between devices. */
    public static long mixReal(long hash, double value) {
        return mix(hash, Double.doubleToLongBits(value));
    }
}
