package dev.merapi.internal.ir;

import java.util.Map;

/**
 * What a front end expects of most launches of a kernel, by the index of the argument word. Where the limits hold, the grid has
 * at most {@link #MOST_THREADS} threads along each axis.
 *
 * @param limits the largest values of some integers, whose least is 0. Empty if it expects nothing
 * @param elementBytes has each <em>base</em>, from which the addresses of one extent of global memory are computed. The next word
 *     is the extent's number of elements
 */
public record UsualArguments(Map<Integer, Integer> limits, Map<Integer, Integer> elementBytes) {
    public static final UsualArguments NONE = new UsualArguments(Map.of(), Map.of());

    /** It leaves room in an int for the last block's spare threads, and for a small offset. */
    public static final int MOST_THREADS = Integer.MAX_VALUE - (1 << 20);
}
