package dev.merapi.internal.algorithm;

/**
 * How a {@link Selection} finds its bound: it draws groups of elements at random, and takes the best of each. A group has one
 * of the first {@code k} with a known chance, so the number of such groups is binomial, and the winner of a rank well above
 * that number is no better than the {@code k}-th element.
 *
 * @param rank the bound's among the winners, from 1
 * @param capacity how many elements may reach the bound before it counts as missed
 */
record Sampling(int groups, long groupSize, int rank, long capacity) {
    private static final int GROUPS = 256;
    private static final long LARGEST_GROUP = 1024;

    /** The sample is at most this part of a large input. */
    private static final int LARGEST_PART = 64;

    private static final int LEAST_RANK = 6;

    static Sampling of(long size, long k) {
        long groupSize = Math.clamp(Math.min(size / (2 * k), size / (LARGEST_PART * GROUPS)), 1, LARGEST_GROUP);
        double lucky = GROUPS * -Math.expm1(groupSize * Math.log1p(-(double) k / size));
        int rank = (int) Math.clamp(Math.ceil(lucky + 5 * Math.sqrt(lucky) + 3), LEAST_RANK, GROUPS - 1);
        double expected = -Math.log1p(-(double) rank / GROUPS) * size / groupSize;
        return new Sampling(GROUPS, groupSize, rank, Math.min(size, (long) (expected * (1 + 8 / Math.sqrt(rank)))));
    }
}
