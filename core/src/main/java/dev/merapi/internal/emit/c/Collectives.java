package dev.merapi.internal.emit.c;

import dev.merapi.internal.ir.Value;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** How a kernel spells its barriers and warp operations, and the end of a thread. */
sealed interface Collectives permits Collectives.Direct, Rounds {
    /** One shuffle: its variable, what the lane offers, and whose it takes. */
    record Shuffle(String result, String value, String lane) {}

    String barrier(Value barrier);

    String warpBarrier();

    String shuffles(List<Shuffle> shuffles);

    String ballot(String result, String vote);

    /** Ends a thread. One that has aborted may have a barrier at which its whole block ends. */
    String end(@Nullable Value meeting);

    /** The kernel's statements, with what the others need around them. */
    String around(String body);

    /**
     * Each is the dialect's own operation, in its place. A thread that aborts before one of the meetings sets a flag and jumps there, and
     * all of the block end behind it. There are two flags by turns, so none is set while it is read.
     */
    record Direct(List<Value> meetings) implements Collectives {
        @Override
        public String barrier(Value barrier) {
            if (!meetings.contains(barrier)) return "BARRIER();";
            return label(barrier) + ": BARRIER(); if (someone_aborted[turn]) return; turn ^= 1;";
        }

        private String label(Value meeting) {
            return "meeting" + meetings.indexOf(meeting);
        }

        @Override
        public String warpBarrier() {
            return "WARP_BARRIER();";
        }

        @Override
        public String shuffles(List<Shuffle> shuffles) {
            List<String> takes = new ArrayList<>();
            for (Shuffle each : shuffles)
                takes.add(each.result + " = " + Exchange.shuffle(takes.size(), each.value, each.lane) + ";");
            return new Exchange(shuffles.stream().map(Shuffle::value).toList(), takes).text();
        }

        @Override
        public String ballot(String result, String vote) {
            return new Exchange(List.of(vote), List.of(result + " = " + Exchange.ballot(vote) + ";")).text();
        }

        @Override
        public String end(@Nullable Value meeting) {
            return meeting == null ? "return;" : "someone_aborted[turn] = 1; goto " + label(meeting) + ";";
        }

        @Override
        public String around(String body) {
            if (meetings.isEmpty()) return body;
            return """
                    BLOCK_VARIABLE volatile u32 someone_aborted[2];
                    u32 turn = 0;
                    if (THREAD_RANK == 0) { someone_aborted[0] = 0; someone_aborted[1] = 0; }
                    BARRIER();
                """ + body;
        }
    }
}
