package dev.merapi.internal.primitive.hash;

import dev.merapi.internal.driver.DeviceInfo;

/**
 * The numbers of the hash table, as measured on an H100 and its host. The simulator gets small ones, so that a few thousand
 * rows overflow its tables.
 *
 * @param firstSlots the capacity that is tried before the keys are counted
 * @param firstBytes its keys and values take no more, so that it fails where partitions are faster
 * @param threads of a block that has its table in shared memory, or 0 on a processor
 * @param localBytes the most memory for the table of one block, or of one core
 * @param tilesPerRound after so many, a block sees whether its table still serves
 * @param leastPartitioned fewer rows are never sorted into partitions
 * @param batchBytes a batch of such rows may have this size, however few the keys are
 */
record HashTuning(
        int firstSlots,
        int firstBytes,
        int threads,
        int localBytes,
        int tilesPerRound,
        int leastPartitioned,
        int batchBytes) {
    /** Above this part of its slots, a table's probes grow long. */
    static final double MOST_LOAD = 0.7;

    static final double SLOTS_PER_KEY = 2.2;

    /** A warp waits for its longest probe, so a table that is made for look-ups is sparser, and a small one far more so. */
    static final double INDEX_SLOTS_PER_KEY = 2.4;

    static final int SMALL_INDEX_SLOTS_PER_KEY = 16;
    static final int SMALL_INDEX_BYTES = 1 << 20;

    /** With fewer rows for each key, partitions save too few accesses to the whole table. */
    static final int LEAST_ROWS_PER_KEY = 3;

    /** Larger values are not worth writing and reading again. */
    static final int PARTITIONED_VALUE_BYTES = 64;

    /** Each batch adds every key to the whole table once, so it has this many rows for each. */
    static final int BATCH_ROWS_PER_KEY = 32;

    /** A batch takes at most this part of the device's memory. */
    static final int BATCH_MEMORY_DIVISOR = 32;

    /** The longest probes of the first table, and of one that is sized. Good hashes stay far below both. */
    static final int FIRST_PATIENCE = 128;

    static final int PATIENCE = 1024;

    /** Larger keys are not packed into words. */
    static final int PACKED_BYTES = 32;

    /** Up to so many slots, an int can name their boxes and the threads'. */
    static final long NARROW_BOXES = 1L << 29;

    static HashTuning of(DeviceInfo device) {
        if (device.has(DeviceInfo.Trait.SIMULATED))
            return new HashTuning(1 << 8, 4 << 10, 32, 4 << 10, 2, 1 << 10, 8 << 10);
        if (!device.has(DeviceInfo.Trait.GPU))
            return new HashTuning(1 << 14, 1 << 20, 0, 2 << 20, 0, 1 << 16, 32 << 20);
        int threads = Math.min(1024, device.maxBlockSize());
        int localBytes = Math.min(200 << 10, device.sharedBytesPerBlock() - (1 << 10));
        return new HashTuning(1 << 14, localBytes / 10 * 9, threads, localBytes, 4, 1 << 22, 64 << 20);
    }
}
