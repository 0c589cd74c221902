package dev.merapi.internal.artifact;

import java.util.List;

/**
 * A kernel as a class file, with the memory that its threads need.
 *
 * @param framed whether its threads keep their values in frames between its methods
 * @param waits whether a thread may wait for another of its block
 * @param sharesInts whether shared memory is an array of ints; {@code keepsInts} says the same of private memory
 * @param independent whether the threads of a block have nothing in common, so that different cores may run them
 * @param threadCost the most instructions that a thread runs, or {@code Integer.MAX_VALUE} if that is not known
 */
@SuppressWarnings("ArrayRecordComponent") // never changed and never compared
public record JvmCode(
        byte[] bytes,
        byte[] tables,
        int warpSize,
        boolean framed,
        boolean waits,
        boolean sharesInts,
        boolean keepsInts,
        int dynamicSharedOffset,
        int functionPrivateBytes,
        int threadPrivateBytes,
        int functionSlots,
        int threadSlots,
        boolean independent,
        long threadCost,
        List<LaneSource> lanes)
        implements Emitted {}
