package dev.merapi.internal.driver.cpu.lanes;

import dev.merapi.internal.artifact.LaneCode;
import dev.merapi.internal.emit.jvm.StripLanes;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** One core's strips of a kernel's independent loops. */
final class LaneStrips implements StripLanes {
    private static final int[] ONE_THREAD = {1, 1, 1, 1, 1, 1};

    /** The lanes count their trips in an int. */
    private static final int MOST_TRIPS = 1 << 20;

    private final @Nullable Part[] parts;
    private final @Nullable Loop[] loops;
    private final boolean firstLaunch;

    private static final class Loop {
        final Part.@Nullable Loaded lanes;
        final Turn turn;

        @Nullable
        LaneRunner runner;

        /** Whether the strip has too few trips for lanes, and so is no piece of the contest. */
        boolean isRest;

        Loop(Part part, Part.Occasion occasion) {
            lanes = part.loaded(occasion);
            turn = new Turn(
                    part,
                    lanes == null ? 0 : (long) Turn.LEAST_GROUPS * lanes.code().lanes(),
                    occasion);
        }

        LaneRunner runner() {
            if (runner == null)
                runner = new LaneRunner(Objects.requireNonNull(lanes), ONE_THREAD, 0, new AtomicBoolean());
            return runner;
        }
    }

    /** @param parts by the loops' numbers */
    LaneStrips(@Nullable Part[] parts, boolean firstLaunch) {
        this.parts = parts;
        this.loops = new Loop[parts.length];
        this.firstLaunch = firstLaunch;
    }

    private Loop loop(int number) {
        return Objects.requireNonNull(loops[number]);
    }

    @Override
    public long begin(int number, long trips, long left) {
        Part part = Objects.requireNonNull(parts[number]);
        Loop loop = loops[number];
        if (loop == null || (loop.lanes == null && part.isLoaded())) {
            if (loop != null) loop.turn.close();
            loop = new Loop(part, new Part.Occasion(firstLaunch, Math.clamp(left, 1, MOST_TRIPS)));
            loops[number] = loop;
        }
        LaneCode code = loop.lanes == null ? null : loop.lanes.code();
        loop.isRest = left < (code != null && code.wholeGroups() ? code.lanes() : 1);
        if (loop.isRest) return trips;
        long piece = loop.turn.choose();
        return code == null ? trips : Math.clamp(piece, code.lanes(), MOST_TRIPS) & -code.lanes();
    }

    @Override
    public long @Nullable [] arguments(int number) {
        Loop loop = loop(number);
        if (loop.isRest) return null;
        LaneRunner runner = loop.turn.inLanes() ? loop.runner() : null;
        loop.turn.begin();
        return runner == null ? null : runner.words;
    }

    @Override
    public void run(int number, long[] results) {
        loop(number).runner().call(results);
    }

    @Override
    public void end(int number, long trips) {
        Loop loop = loop(number);
        if (!loop.isRest) loop.turn.end(trips);
    }

    void close() {
        for (Loop loop : loops) {
            if (loop == null) continue;
            loop.turn.close();
            if (loop.runner != null) loop.runner.close();
        }
    }
}
