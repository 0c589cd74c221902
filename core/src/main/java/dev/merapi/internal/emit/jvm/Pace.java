package dev.merapi.internal.emit.jvm;

/**
 * How many trips the next strip of each of a kernel's long loops takes. Any positive number gives the same result. The
 * first strips are short, since HotSpot asks for a whole method's fast code after 1,024 calls that have made 15,000
 * trips, or after 5,000 calls, but for code that serves only the running loop after 40,000 trips.
 */
final class Pace {
    static final int MAX_LOOPS = 32;

    /** Many more than that, since counting starts late and thresholds rise while the compilers are busy. */
    private static final int FIRST_STRIPS = 32_768;

    /** While the fast code is being made, strips still end soon enough to take it up. */
    private static final int YOUNG_STRIPS = FIRST_STRIPS + 32_768;

    private static final int YOUNG_TRIPS = 1024;

    /** Starting a vectorised loop costs nothing beside so many. */
    static final int TRIPS = 1 << 20;

    /** Cores count without a lock, as a lost count does no harm. They stop writing once the strips are long. */
    private final int[] strips = new int[MAX_LOOPS];

    /** How a loop's first strips go. */
    enum Start {
        /** HotSpot fits vectors to the trips that it has seen, so a loop that it may vectorise has no short strips. */
        STREAM(YOUNG_TRIPS),
        IRREGULAR(24),
        /** The trips of the loops inside it count too. */
        NEST(1);

        final int trips;

        Start(int trips) {
            this.trips = trips;
        }
    }

    long next(int loop, int firstTrips) {
        int before = strips[loop];
        if (before >= YOUNG_STRIPS) return TRIPS;
        strips[loop] = before + 1;
        return before < FIRST_STRIPS ? firstTrips : YOUNG_TRIPS;
    }
}
