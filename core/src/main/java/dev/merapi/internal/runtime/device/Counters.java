package dev.merapi.internal.runtime.device;

import java.util.concurrent.atomic.LongAdder;

/**
 * What a context has done since it opened, for tests to compare.
 *
 * @param allocations those of users and of vectors, pooled or not; neither scratch memory nor mailboxes
 * @param scratchBytes the sum of all that workspaces asked for as scratch memory
 * @param driverAllocations the calls that reached the driver, for any purpose
 */
public record Counters(long launches, long compiles, long allocations, long scratchBytes, long driverAllocations) {
    /** What has happened since an earlier reading. */
    public Counters since(Counters earlier) {
        return new Counters(
                launches - earlier.launches,
                compiles - earlier.compiles,
                allocations - earlier.allocations,
                scratchBytes - earlier.scratchBytes,
                driverAllocations - earlier.driverAllocations);
    }

    /** The running counts. */
    public static final class Tally {
        /** Threads that launch at once may lose counts, since an atomic addition would slow every launch. */
        public long launches;

        public final LongAdder compiles = new LongAdder();
        public final LongAdder allocations = new LongAdder();
        public final LongAdder scratchBytes = new LongAdder();
        public final LongAdder driverAllocations = new LongAdder();

        public Counters read() {
            return new Counters(
                    launches, compiles.sum(), allocations.sum(), scratchBytes.sum(), driverAllocations.sum());
        }
    }
}
