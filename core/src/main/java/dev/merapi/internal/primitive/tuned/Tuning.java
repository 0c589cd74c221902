package dev.merapi.internal.primitive.tuned;

import dev.merapi.internal.driver.DeviceInfo;

/**
 * Every tuning number of the tuned primitives, as measured on an H100 and an H200. A device with less shared memory gets tiles
 * that fit it, and the simulator gets small ones, so that a few thousand elements cross many tiles.
 */
final class Tuning {
    /** Larger elements do not fit a useful tile. */
    static final int MAX_ELEMENT_BYTES = 64;

    /** A warp adds at most so many totals one after another, since each addition to a float may round it by 2^-24. */
    static final int MAX_SERIAL_STEPS = 1 << 12;

    /** How far ahead of a look-back's blocks the input is fetched: a sixth of the L2 cache. */
    private static final int PREFETCH_BYTES = 8 << 20;

    private static final int VECTOR_BYTES = 16;
    private static final int SIMULATED_THREADS = 128;
    private static final int SIMULATED_SLOTS = 8;

    /**
     * What a kernel wants, whatever its elements are.
     *
     * @param threadBytes the registers that hold one thread's elements
     * @param rowBytes the neighbouring bytes of one lane
     */
    private record Wish(int threads, int threadBytes, int rowBytes, int blocksPerUnit) {}

    private static final Wish TRANSFORM = new Wish(512, 16, 16, 0);
    private static final Wish REDUCE = new Wish(512, 128, 64, 0);
    private static final Wish SEGMENT_REDUCE = new Wish(128, 64, 32, 0);
    private static final Wish SCAN = new Wish(256, 240, 16, 3);
    private static final Wish COMPACT = new Wish(384, 128, 32, 4);
    private static final Wish RUNS = new Wish(256, 256, 64, 3);
    private static final Wish HISTOGRAM = new Wish(512, 64, 16, 4);
    private static final Wish DIGIT_HISTOGRAM = new Wish(1024, 64, 16, 1);
    private static final Wish RADIX = new Wish(512, 128, 0, 2);
    private static final Wish WIDE_RADIX = new Wish(512, 256, 0, 1);
    private static final Wish TILE_SORT = new Wish(512, 64, 0, 3);

    private final DeviceInfo device;
    private final boolean simulated;

    Tuning(DeviceInfo device) {
        this.device = device;
        this.simulated = device.has(DeviceInfo.Trait.SIMULATED);
    }

    Geometry transform(int bytes) {
        return geometry(TRANSFORM, bytes, TRANSFORM.threadBytes, false);
    }

    /** A reduction keeps only its input in registers. With none to load, its lambdas are not worth many copies. */
    Geometry reduce(int stagedBytes) {
        return geometry(REDUCE, stagedBytes == 0 ? VECTOR_BYTES : stagedBytes, REDUCE.threadBytes, false);
    }

    int reduceBlocks() {
        return device.units() * 16;
    }

    Geometry segmentReduce(int stagedBytes) {
        return geometry(
                SEGMENT_REDUCE, stagedBytes == 0 ? VECTOR_BYTES : stagedBytes, SEGMENT_REDUCE.threadBytes, false);
    }

    /** Below this mean length, a warp for each segment has too many idle lanes. */
    int leastMeanForWarps() {
        return 2 * device.warpSize();
    }

    /**
     * The binary logarithm of the pieces of long segments: enough of them to fill the device, but not many more. A warp
     * takes up to two pieces' worth, {@code step} elements at a time.
     */
    int pieceShift(long count, int step) {
        long length = Math.min(
                Math.max(simulated ? 256 : 2048, count / (device.units() * 64L)), (long) step * MAX_SERIAL_STEPS / 2);
        return Long.SIZE - 1 - Long.numberOfLeadingZeros(length);
    }

    /** The rows are odd in number, which keeps the lanes' consecutive sums in different banks. */
    Geometry scan(int bytes) {
        Geometry most = geometry(SCAN, bytes, shareable(SCAN), true);
        return new Geometry(
                most.threads(),
                simulated ? 3 : (most.rows() - 1) | 1,
                most.width(),
                1,
                most.blocksPerUnit(),
                most.prefetchTiles());
    }

    Geometry compact(int bytes) {
        return geometry(COMPACT, bytes, shareable(COMPACT), true);
    }

    /** Each of a key and a value takes at least a register. */
    Geometry runs(int keyBytes, int valueBytes) {
        return geometry(RUNS, held(keyBytes) + held(valueBytes), shareable(RUNS), true);
    }

    Geometry histogram(int stagedBytes) {
        return geometry(HISTOGRAM, held(stagedBytes), HISTOGRAM.threadBytes, false);
    }

    int histogramBytes() {
        return Math.min(device.sharedBytesPerBlock(), 32 << 10);
    }

    Geometry digitHistogram(int bytes) {
        return geometry(DIGIT_HISTOGRAM, bytes, DIGIT_HISTOGRAM.threadBytes, false);
    }

    int digitHistogramBytes() {
        return Math.min(device.sharedBytesPerBlock(), 128 << 10);
    }

    /**
     * A radix pass needs a thread for each digit, and its cursors take a kilobyte for each warp. Wide elements get one
     * large tile for each unit, since a digit's run in a smaller one is too short to be written at the memory's speed.
     */
    Geometry radix(int bytes) {
        boolean wide = isRoomy() && bytes >= Long.BYTES;
        Wish wish = wide ? WIDE_RADIX : RADIX;
        int threads = isRoomy() ? wish.threads : RadixSort.RADIX;
        // Of a lone block's shared memory, the cursors and the elements' origins take up to three eighths.
        int slots = slots(
                wide ? Math.min(wish.threadBytes, device.sharedBytesPerBlock() * 5 / 8 / threads) : shareable(wish),
                bytes);
        return new Geometry(threads, slots, 1, Math.min(slots, simulated ? 2 : 4), wish.blocksPerUnit, 0);
    }

    /** Below this many elements, whole tiles would leave most of the device idle, so all tiles are ragged. */
    long leastForWholeTiles(Geometry geometry) {
        // Ragged tiles are slower where only one fits a unit, so whole ones pay sooner.
        return simulated ? 0 : (long) geometry.tileSize() * device.units() / (geometry.blocksPerUnit() == 1 ? 4 : 2);
    }

    /** The slots are odd in number, which keeps the threads' consecutive parts in different banks. */
    Geometry tileSort(int bytes) {
        int threads = isRoomy() ? TILE_SORT.threads : Math.min(threads(TILE_SORT), 256);
        return new Geometry(
                threads,
                slots(shareable(TILE_SORT), bytes) | 1,
                1,
                1,
                bytes <= Long.BYTES ? TILE_SORT.blocksPerUnit : 0,
                0);
    }

    Geometry merge(int bytes) {
        Geometry first = tileSort(bytes);
        return new Geometry(first.threads() / 2, first.rows(), 1, 1, 2 * first.blocksPerUnit(), 0);
    }

    /** The lanes that search for one split of a merge: many while latency counts, and one when traffic does. */
    static int searchers(long splits) {
        return splits <= 512 ? 32 : splits <= 8192 ? 8 : 1;
    }

    private Geometry geometry(Wish wish, int bytes, int threadBytes, boolean prefetches) {
        int slots = slots(threadBytes, bytes);
        int width = Integer.highestOneBit(Math.clamp(wish.rowBytes / bytes, 1, simulated ? slots / 2 + 1 : slots));
        int threads = threads(wish);
        int ahead = prefetches && !simulated ? PREFETCH_BYTES / (threads * slots * bytes) : 0;
        return new Geometry(threads, slots / width, width, 1, wish.blocksPerUnit, ahead);
    }

    private int slots(int threadBytes, int bytes) {
        int slots = Math.max(1, threadBytes / held(bytes));
        return simulated ? Math.min(slots, SIMULATED_SLOTS) : slots;
    }

    private static int held(int bytes) {
        return Math.max(bytes, Integer.BYTES);
    }

    private int threads(Wish wish) {
        return simulated ? SIMULATED_THREADS : Math.min(wish.threads, device.maxBlockSize());
    }

    /** A thread's bytes, as far as the block's fit half of the shared memory. */
    private int shareable(Wish wish) {
        return Math.min(wish.threadBytes, device.sharedBytesPerBlock() / 2 / wish.threads);
    }

    private boolean isRoomy() {
        return !simulated && device.sharedBytesPerBlock() >= 128 << 10;
    }
}
