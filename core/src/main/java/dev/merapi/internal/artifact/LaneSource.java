package dev.merapi.internal.artifact;

/**
 * A part of a kernel that may run on a processor's lanes, as stored IR. It is compiled only once the kernel has run for a while.
 *
 * @param loop the number of a loop whose trips are the lanes, or {@link #THREADS}
 * @param counter which of that loop's parameters counts the trips
 */
@SuppressWarnings("ArrayRecordComponent") // never changed and never compared
public record LaneSource(int loop, int counter, byte[] ir) {
    /** The whole kernel, with a thread in each lane. */
    public static final int THREADS = -1;
}
