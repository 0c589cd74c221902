package dev.merapi.internal.emit.c;

import dev.merapi.internal.ir.Value;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Runs a kernel whose threads may part in rounds, for OpenCL, where a barrier is undefined unless every thread of the block reaches it. In a
 * round, each thread runs up to its next collective operation and notes where to resume; then all threads, the ended
 * ones too, meet at the kernel's one real barrier, and do the warp operations there.
 *
 * <p>Threads report by writing the round's number to a flag. Flags alternate between rounds, so none is written while
 * it is read. They need no first value: a stale one that happens to match adds an idle round for all threads alike.
 */
final class Rounds implements Collectives {
    private final StringBuilder cases = new StringBuilder();
    private int sites;
    private boolean warps;
    private boolean shuffles;
    private boolean ballots;

    private String suspend(String state) {
        sites++;
        cases.append("    case " + sites + ": goto resume" + sites + ";\n");
        return "state = " + state + "; site = " + sites + "; goto meet;\nresume" + sites + ":;";
    }

    @Override
    public String barrier(Value barrier) {
        return suspend("AT_BARRIER");
    }

    @Override
    public String warpBarrier() {
        warps = true;
        return suspend("IN_WARP_OPERATION");
    }

    @Override
    public String shuffles(List<Shuffle> all) {
        shuffles = true;
        return all.stream()
                .map(each -> "offered = " + each.value() + "; source_lane = " + each.lane() + "; " + warpBarrier() + " "
                        + each.result() + " = shuffled;")
                .collect(Collectors.joining(" "));
    }

    @Override
    public String ballot(String result, String vote) {
        ballots = true;
        return "vote = " + vote + "; " + warpBarrier() + " " + result + " = votes;";
    }

    @Override
    public String end(@Nullable Value meeting) {
        return "state = ENDED; goto meet;";
    }

    /** A barrier holds its threads for as long as another warp still has operations of its own to do. */
    @Override
    public String around(String body) {
        String report =
                warps ? "    if (state == IN_WARP_OPERATION) someone_in_warp_operation[number & 1] = number;\n" : "";
        Direct together = new Direct(List.of());
        String exchange = (shuffles
                        ? "    " + together.shuffles(List.of(new Shuffle("shuffled", "offered", "source_lane"))) + "\n"
                        : "")
                + (ballots ? "    " + together.ballot("votes", "vote && state != ENDED") + "\n" : "");
        String runs = warps
                ? "state == IN_WARP_OPERATION || (state == AT_BARRIER && someone_in_warp_operation[number & 1] != number)"
                : "state != ENDED";
        return """
                BLOCK_VARIABLE volatile u32 someone_lives[2], someone_in_warp_operation[2];
                enum { ENDED, AT_BARRIER, IN_WARP_OPERATION };
                u32 state = AT_BARRIER, site = 0, offered = 0, source_lane = 0, shuffled = 0;
                u64 votes = 0;
                bool runs = true, vote = false;
                for (u32 number = 1;; number++) {
                if (!runs) goto meet;
                switch (site) {
            %s    }
            %smeet:
                if (state != ENDED) someone_lives[number & 1] = number;
            %s    BARRIER();
            %s    if (someone_lives[number & 1] != number) break;
                runs = %s;
                }
            """.formatted(cases, body, report, exchange, runs);
    }
}
