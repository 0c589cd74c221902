package dev.merapi.internal.emit.c;

/** How a kernel spells its barriers and warp operations, and the end of a thread. */
sealed interface Collectives permits Collectives.Direct, Rounds {
    String barrier();

    String warpBarrier();

    String shuffle(String result, String value, String lane);

    String ballot(String result, String vote);

    String end();

    /** The kernel's statements, with what the others need around them. */
    String around(String body);

    /** Each is the dialect's own operation, in its place. */
    record Direct() implements Collectives {
        @Override
        public String barrier() {
            return "BARRIER();";
        }

        @Override
        public String warpBarrier() {
            return "WARP_BARRIER();";
        }

        @Override
        public String shuffle(String result, String value, String lane) {
            return result + " = SHUFFLE(" + value + ", " + lane + ");";
        }

        @Override
        public String ballot(String result, String vote) {
            return result + " = BALLOT(" + vote + ");";
        }

        @Override
        public String end() {
            return "return;";
        }

        @Override
        public String around(String body) {
            return body;
        }
    }
}
