package dev.merapi.internal.driver.cpu.lanes;

import static org.assertj.core.api.Assertions.assertThat;

import dev.merapi.internal.compile.LaneSettings;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.LongToDoubleFunction;
import org.junit.jupiter.api.Test;

/** One core's launches, on a clock that the test makes up. */
class TurnTest {
    private static final int LEAST = 128;
    private static final int ITEMS = 1 << 20;
    private static final int ROW = 1024;

    private final Part part = new Part(null, null, false, new LaneSettings(true, 0), new Contest(new AtomicBoolean()));
    private long now;

    /** Gives the time of a launch whose strips have so many items. A group costs what its first item says. */
    private long launch(int strip, LongToDoubleFunction scalar, LongToDoubleFunction lanes) {
        long start = now;
        Turn turn = new Turn(part, LEAST, new Part.Occasion(false, strip), () -> now);
        for (long next = 0; next < ITEMS; ) {
            long count = Math.min(turn.choose() & -32, strip - next % strip);
            LongToDoubleFunction cost = turn.inLanes() ? lanes : scalar;
            turn.begin();
            for (long i = next; i < next + count; i += 32) now += (long) (32 * cost.applyAsDouble(i));
            turn.end(count);
            next += count;
        }
        turn.close();
        return now - start;
    }

    /** A disc of costly points in the middle of a picture. */
    private static double steps(long item) {
        long row = item / ROW;
        return Math.hypot(item % ROW - ROW / 2.0, row - ROW / 2.0) < ROW / 3.0 ? 256 : 2;
    }

    @Test
    void lanesKeepTheLeadAndTrialsStayShortWhereItemsDifferInCost() {
        LongToDoubleFunction scalar = item -> 2.5 * steps(item);
        LongToDoubleFunction lanes = item -> 1 + steps(item) / 10;
        long ideal = 0;
        for (long i = 0; i < ITEMS; i += 32) ideal += (long) (32 * lanes.applyAsDouble(i));
        for (int i = 0; i < 20; i++) launch(ROW, scalar, lanes);
        for (int strip : new int[] {ROW / 4, ROW, 8 * ROW}) {
            for (int i = 0; i < 100; i++)
                assertThat(launch(strip, scalar, lanes)).isBetween(ideal, ideal * 11 / 10);
        }
    }

    @Test
    void theLeadChangesBothWaysEvenIfEachTrialEndsItsLaunch() {
        for (boolean lanesGain : new boolean[] {true, false}) {
            for (int i = 0; i < 10_000; i++) {
                Turn turn = new Turn(part, LEAST, new Part.Occasion(false, LEAST), () -> now);
                turn.choose();
                turn.begin();
                now += turn.inLanes() == lanesGain ? 1_000 : 5_000;
                turn.end(LEAST);
                turn.close();
            }
            assertThat(part.contest.lanesLead()).isEqualTo(lanesGain);
        }
    }
}
