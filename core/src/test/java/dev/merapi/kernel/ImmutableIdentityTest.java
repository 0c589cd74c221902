package dev.merapi.kernel;

import static dev.merapi.kernel.Differential.assertMatchesJvm;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.merapi.algorithm.DeviceVector;
import dev.merapi.runtime.Context;
import dev.merapi.runtime.Feature;
import dev.merapi.runtime.Grid;
import dev.merapi.testing.OnEveryDevice;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.IntSupplier;

/** Objects that never change are taken apart into numbers, and equal ones must still be told apart. */
@SuppressWarnings({"ReferenceEquality", "OptionalEquality"}) // identity is under test
class ImmutableIdentityTest {
    static final class Team {
        final int rank;

        Team(int rank) {
            this.rank = rank;
        }
    }

    static final class Marker {}

    record Point(int x, int y) {}

    record Match(Team home, Team away) {}

    /** With a NaN, only the shortcut finds it equal to itself. */
    record Guarded(float value) {
        @Override
        public boolean equals(Object other) {
            return this == other || (other instanceof Guarded that && value == that.value);
        }

        @Override
        public int hashCode() {
            return (int) value;
        }
    }

    record Unguarded(float value) {
        @Override
        public boolean equals(Object other) {
            return other instanceof Unguarded that && value == that.value;
        }

        @Override
        public int hashCode() {
            return (int) value;
        }
    }

    record Holder(Unguarded held) {}

    private static final Point ORIGIN = new Point(0, 0);
    private static final int[] ONES = {1, 1};
    private static final int[] MORE_ONES = {1, 1};

    private static long bits(boolean... flags) {
        long bits = 0;
        for (boolean flag : flags) bits = 2 * bits + (flag ? 1 : 0);
        return bits;
    }

    private static IntSupplier giving(int value) {
        return () -> value;
    }

    @SuppressWarnings("UnnecessaryLambda") // the object that the lambda makes is under test
    private static IntSupplier zero() {
        return () -> 0;
    }

    /** Which of the two a choice between them is. */
    private static long whichOf(boolean first, Object one, Object other) {
        Object chosen = first ? one : other;
        return bits(chosen == one, chosen == other, one != other);
    }

    @OnEveryDevice
    void equalObjectsStayDistinctWherePathsJoin(Context context) {
        assertMatchesJvm(context, (a, b) -> {
            long teams = whichOf(a > b, new Team(1), new Team(1));
            long points = whichOf(a > 1, new Point(b, 0), new Point(b, 0));
            long markers = whichOf(b > 1, new Marker(), new Marker());
            long exceptions = whichOf(b > 2, new IllegalStateException(), new IllegalStateException());
            return teams | points << 3 | markers << 6 | exceptions << 9;
        });
    }

    @OnEveryDevice
    void referencesThatShareAnObjectOnEveryPathAreTheSame(Context context) {
        assertMatchesJvm(context, (a, b) -> {
            Team home = new Team(1);
            Team away = new Team(1);
            Match match = a > 0 ? new Match(home, home) : b > 0 ? new Match(away, away) : new Match(away, null);
            return bits(match.home() == match.away(), match.home() == home, match.away() == away);
        });
    }

    @OnEveryDevice
    void eachTripOfALoopMakesAnotherObject(Context context) {
        assertMatchesJvm(context, (a, b) -> {
            Team first = new Team(1);
            Team[] kept = {first, null};
            long seen = 0;
            for (int i = 0; i < (b & 7); i++) {
                Team current = (a >> i & 1) == 0 ? new Team(1) : kept[0];
                for (int j = 0; j < (a & 3); j++) kept[(i + j) & 1] = j == 1 ? new Team(1) : current;
                seen = seen << 3 | bits(current == first, current == kept[0], kept[0] == kept[1]);
            }
            return seen;
        });
    }

    @OnEveryDevice
    void aLambdaIsNewEachTimeOnlyIfItCaptures(Context context) {
        assertMatchesJvm(
                context,
                (a, b) -> whichOf(a > 0, giving(1), giving(1))
                        | whichOf(b > 0, zero(), zero()) << 3
                        | whichOf(a > b, zero(), giving(0)) << 6);
    }

    @OnEveryDevice
    void thereIsOneEmptyOptional(Context context) {
        assertMatchesJvm(context, (a, b) -> {
            Optional<Point> maybe = Optional.ofNullable(a > 0 ? ORIGIN : null);
            return bits(
                    maybe == Optional.<Point>empty(), maybe == Optional.of(ORIGIN), maybe.equals(Optional.of(ORIGIN)));
        });
    }

    @OnEveryDevice
    @SuppressWarnings("SelfEquals") // the shortcut is under test
    void whatRestsOnIdentityFollowsIt(Context context) {
        assertMatchesJvm(context, (a, b) -> {
            Team home = new Team(1);
            Team winner = a > 0 ? home : new Team(1);
            Guarded guarded = new Guarded(Float.NaN);
            Unguarded nan = new Unguarded(Float.NaN);
            Unguarded other = b > 0 ? nan : new Unguarded(Float.NaN);
            return bits(
                    winner.equals(home),
                    Objects.equals(home, winner),
                    new Match(home, null).equals(new Match(winner, null)),
                    guarded.equals(b > 1 ? guarded : new Guarded(Float.NaN)),
                    Objects.equals(nan, other),
                    new Holder(nan).equals(new Holder(other)),
                    Optional.of(nan).equals(Optional.of(other)),
                    Objects.compare(nan, other, (x, y) -> x.value() < y.value() ? -1 : 1) == 0);
        });
    }

    @OnEveryDevice
    void capturedRecordsKeepTheirIdentityFromLaunchToLaunch(Context context) {
        Point one = new Point(0, 0);
        for (Point other : List.of(one, new Point(0, 0), ORIGIN, one)) {
            assertMatchesJvm(context, (a, b) -> {
                Point chosen = a > 0 ? other : b > 0 ? ORIGIN : new Point(0, 0);
                for (int i = 0; i < (b & 3); i++) chosen = i == 2 ? one : chosen;
                return bits(chosen == one, chosen == other, chosen == ORIGIN);
            });
        }
    }

    @OnEveryDevice
    void theRecordsOfALargeTableAreComparedWithoutACaseForEachPair(Context context) {
        Guarded[] table = new Guarded[128];
        for (int i = 0; i < table.length; i++) table[i] = i % 3 == 2 ? table[i - 1] : new Guarded(Float.NaN);
        assertMatchesJvm(context, (a, b) -> bits(table[a & 127].equals(table[b & 127])));
    }

    @OnEveryDevice
    void arraysOfTheHostKeepTheirIdentityFromLaunchToLaunch(Context context) {
        int[] one = {1, 1};
        for (int[] other : List.of(one, one.clone(), ONES, one)) {
            assertMatchesJvm(context, (a, b) -> {
                int[] chosen = a > 1 ? other : a > 0 ? MORE_ONES : b > 0 ? ONES : new int[] {1, 1};
                return bits(chosen == one, chosen == other, chosen == ONES, chosen == MORE_ONES) + 16L * chosen[b & 1];
            });
        }
    }

    @OnEveryDevice
    void aPointerIsNotAnotherOneToTheSamePlace(Context context) {
        try (DeviceVector<Integer> vector = DeviceVector.of(context, new int[2])) {
            DevicePtr<Integer> one = vector.pointer();
            for (DevicePtr<Integer> other : List.of(one, one.plus(0), one)) {
                assertMatchesJvm(context, (a, b) -> {
                    DevicePtr<Integer> chosen = a > 0 ? one : other;
                    for (int i = 0; i < (b & 1); i++) chosen = chosen.plus(0);
                    return bits(chosen == one, chosen == other, chosen.equals(one));
                });
            }
        }
    }

    @OnEveryDevice
    void anObjectThatAShuffleBringsBackIsItself(Context context) {
        assumeTrue(context.device().supports(Feature.WARP_OPERATIONS), "the device has no warps");
        try (DeviceVector<Long> out = DeviceVector.allocate(context, long.class, 4)) {
            context.queue().launch(Grid.blocks(1, 4), t -> {
                Point own = new Point(0, 0);
                Point first = t.shuffle(own, 0);
                Point neighbours = t.shuffleXor(own, 1);
                Point back = t.shuffleXor(neighbours, 1);
                out.set(t.globalIndex(), bits(first == own, neighbours == own, back == own, neighbours == first));
            });
            assertThat(out.toList()).containsExactly(0b1010L, 0b0011L, 0b0010L, 0b0010L);
        }
    }
}
