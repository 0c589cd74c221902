package dev.merapi.internal.driver.cpu.lanes;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.DoubleUnaryOperator;
import org.junit.jupiter.api.Test;

/** The choice between the forms, on a clock that the test makes up. */
class ContestTest {
    private static final int LEAST = 64;

    private final Contest contest = new Contest(new AtomicBoolean());
    private final SplittableRandom random = new SplittableRandom(3);
    private double inLanes;

    /** Does so many items, as one core would, and gives the time over that of the scalar form. It often loses its core for a while. */
    private double run(long items, DoubleUnaryOperator lanesCostAfter) {
        double nanos = 0;
        long done = 0;
        while (done < items) {
            boolean trial = contest.startsTrial(LEAST);
            boolean lanes = contest.lanesLead() != trial;
            long piece = Math.max(LEAST, contest.pieceOf(trial, contest.recent()));
            double time = piece * (lanes ? lanesCostAfter.applyAsDouble(inLanes) : 1);
            double pause = random.nextDouble(2e7) < time ? 4e6 : 0;
            if (trial) contest.recordTrial((long) (time + pause), (time + pause) / piece / contest.recent());
            else contest.recordLeader((time + pause) / piece, piece);
            if (lanes) inLanes += time;
            nanos += time;
            done += piece;
        }
        return nanos / done;
    }

    @Test
    void aShortJobAndAFirstLaunchAskForNoLanes() {
        contest.recordLeader(1, Contest.PATIENCE_NANOS - 1);
        assertThat(contest.isWorthLanes(false)).isFalse();
        contest.earn(2);
        assertThat(contest.isWorthLanes(false)).isTrue();
        assertThat(contest.isWorthLanes(true)).isFalse();
        contest.earn(Contest.FIRST_LAUNCH_NANOS);
        assertThat(contest.isWorthLanes(true)).isTrue();
    }

    @Test
    void lanesTakeOverOnceTheyAreCompiledAndCostLittleUntilThen() {
        DoubleUnaryOperator compiledLate = spent -> spent < 1e8 ? 80 : 0.1;
        assertThat(run(300_000_000, compiledLate)).isBetween(1.01, 1.25);
        assertThat(contest.lanesLead()).isFalse();
        run(2_000_000_000, compiledLate);
        assertThat(run(10_000_000_000L, compiledLate)).isLessThan(0.105);
    }

    @Test
    void lanesThatNeverGainSoonCostNextToNothing() {
        run(100_000_000_000L, _ -> 20);
        assertThat(run(10_000_000_000L, _ -> 20)).isLessThan(1.01);
    }

    @Test
    void lanesThatLoseTheirCompiledCodeLoseTheLeadAndWinItBack() {
        run(2_000_000_000, _ -> 0.1);
        assertThat(contest.lanesLead()).isTrue();
        double recompiled = inLanes + 1e8;
        DoubleUnaryOperator slowForAWhile = spent -> spent < recompiled ? 30 : 0.1;
        assertThat(run(20_000_000, slowForAWhile)).isLessThan(30 / 4.0);
        assertThat(contest.lanesLead()).isFalse();
        run(2_000_000_000, slowForAWhile);
        assertThat(contest.lanesLead()).isTrue();
    }
}
