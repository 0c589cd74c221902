package dev.merapi.internal.driver.cpu;

import java.math.BigInteger;
import java.util.SplittableRandom;

/**
 * The order in which the simulator starts a launch's blocks: the one at each turn is {@code first + turn * step}, modulo their number.
 *
 * @param residents how many run at a time
 */
record BlockOrder(long blocks, long first, long step, int residents) {
    private static final int FEW = 3;

    static BlockOrder ascending(long blocks, int residents) {
        return new BlockOrder(blocks, 0, 1, residents);
    }

    /** One in which a block that waited for a lower index would wait for ever: by turns descending and scattered, with few at a time. */
    static BlockOrder hostile(long blocks, long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        int residents = 1 + random.nextInt(FEW);
        if (seed % 2 == 0) return new BlockOrder(blocks, blocks - 1, blocks - 1, residents);
        long step = 1 + random.nextLong(blocks);
        while (!BigInteger.valueOf(step).gcd(BigInteger.valueOf(blocks)).equals(BigInteger.ONE)) step++;
        return new BlockOrder(blocks, random.nextLong(blocks), step, residents);
    }

    long blockAt(long turn) {
        return (first + turn * step) % blocks;
    }
}
