package dev.merapi.internal.primitive.hash;

import dev.merapi.internal.driver.DeviceInfo;

/**
 * The numbers of the hash table, as measured on an H100. The simulator gets small ones, so that a few thousand rows
 * overflow its tables.
 *
 * @param firstSlots the capacity that is tried before the keys are counted
 * @param threads of a block that has its table in shared memory, or 0 on a processor
 * @param localBytes the most memory for the table of one block, or of one core
 * @param tilesPerRound after so many, a block sees whether its table still serves
 * @param cachedBytes up to this size, a table that is being filled stays in the cache, and has its keys apart
 */
record HashTuning(int firstSlots, int threads, int blocksPerUnit, int localBytes, int tilesPerRound, long cachedBytes) {
    /** Above this part of its slots, a table's probes grow long. */
    static final double MOST_LOAD = 0.7;

    static double slotsPerKey() {
        return Double.parseDouble(System.getProperty("SPK", "2.2"));
    }

    /** The first table is no larger, whatever its slots hold. */
    static final int FIRST_BYTES = 1 << 20;

    /** The longest probes of the first table, and of one that is sized. Good hashes stay far below both. */
    static final int FIRST_PATIENCE = 128;

    static final int PATIENCE = 1024;

    /** Larger keys are not packed into words. */
    static final int PACKED_BYTES = 32;

    /** Up to so many slots, an int can name their boxes and the threads'. */
    static final long NARROW_BOXES = 1L << 29;

    /** A thread holds so many bytes of rows at a time. */
    static int threadBytes() {
        return Integer.getInteger("TB", 32);
    }

    static int crowdedDivisor() {
        return Integer.getInteger("CD", 4);
    }

    /** The most slots that a row tries in its block's table. */
    static int localProbes() {
        return Integer.getInteger("LP", 6);
    }

    /** The most slots that one key has in a block's table. */
    static int copies() {
        return Integer.getInteger("CP", 32);
    }

    /** A core has at least so many rows. */
    static final int LEAST_CHUNK = 1 << 12;

    static HashTuning of(DeviceInfo device) {
        if (device.has(DeviceInfo.Trait.SIMULATED)) return new HashTuning(1 << 9, 32, 1, 4 << 10, 2, 16 << 10);
        if (!device.has(DeviceInfo.Trait.GPU))
            return new HashTuning(1 << 14, 0, 1, Integer.getInteger("CB", 4 << 20), 0, 0);
        return new HashTuning(
                1 << 14,
                Math.min(Integer.getInteger("TH", 1024), device.maxBlockSize()),
                Integer.getInteger("BU", 2),
                Math.min(Integer.getInteger("LB", 96) << 10, device.sharedBytesPerBlock() - (1 << 10)),
                Integer.getInteger("TR", 4),
                (long) Integer.getInteger("KA", 96) << 20);
    }
}
