package dev.merapi.internal.algorithm.order;

/**
 * How a {@link Selection} finds its bound: it draws groups of elements at random, and takes the best of each. A group has one
 * of the first {@code k} with a known chance, so the number of such groups is binomial, and the winner of a rank well above
 * that number is no better than the {@code k}-th element.
 *
 * @param rank the bound's among the winners, from 1
 * @param capacity how many elements may reach the bound before it counts as missed
 */
record Sampling(int groups, long groupSize, int rank, long capacity) {
    /** From this size, a warp would take longer over its group than twice the winners take to sort. */
    private static final long LARGE = 1 << 24;

    private static final int FEW_GROUPS = 256;
    private static final long LARGEST_SAMPLE = 1 << 18;

    /** The sample is at most this part of a large input. */
    private static final int LARGEST_PART = 64;

    private static final int LEAST_RANK = 6;

    static Sampling of(long size, long k) {
        int groups = size < LARGE ? FEW_GROUPS : 2 * FEW_GROUPS;
        long groupSize = Math.clamp(Math.min(size / (2 * k), size / LARGEST_PART / groups), 1, LARGEST_SAMPLE / groups);
        double lucky = groups * -Math.expm1(groupSize * Math.log1p(-(double) k / size));
        int rank = (int) Math.clamp(Math.ceil(lucky + 5 * Math.sqrt(lucky) + 3), LEAST_RANK, groups - 1);
        double expected = -Math.log1p(-(double) rank / groups) * size / groupSize;
        return new Sampling(groups, groupSize, rank, Math.min(size, (long) (expected * (1 + 8 / Math.sqrt(rank)))));
    }
}
