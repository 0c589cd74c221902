package dev.merapi.internal.primitive.tuned;

import dev.merapi.internal.driver.DeviceInfo;

/**
 * Every tuning number of the tuned primitives. The sizes were measured on an H100. A device with less shared memory
 * gets tiles that fit it, and the simulator gets small ones, so that a few thousand elements cross many tiles.
 */
record Tuning(DeviceInfo device) {
    /** Larger elements do not fit a useful tile. */
    static final int MAX_ELEMENT_BYTES = 64;

    

    private static final int VECTOR_BYTES = 16;
    private static final int MAX_SLOTS = 32;
    private static final int SIMULATED_SLOTS = 8;

    Geometry transform(int bytes) {
        return geometry(512, VECTOR_BYTES, VECTOR_BYTES, bytes, 0, 0);
    }

    Geometry reduce(int bytes) {
        return geometry(1024, 64, 4 * VECTOR_BYTES, bytes, 0, 0);
    }

    int reduceBlocks() {
        return device.units() * 8;
    }

    Geometry scan(int bytes) {
        return geometry(512, 128, VECTOR_BYTES, bytes, 2, 100);
    }

    Geometry compact(int bytes) {
        return geometry(512, staged(512, 128), VECTOR_BYTES, bytes, 3, 160);
    }

    /** For the bytes of a key and a value together. */
    Geometry runs(int bytes) {
        return geometry(512, staged(512, 128), 4 * VECTOR_BYTES, bytes, 3, 96);
    }

    Geometry histogram() {
        return geometry(512, 64, VECTOR_BYTES, Integer.BYTES, 4, 0);
    }

    int histogramBytes() {
        return Math.min(device.sharedBytesPerBlock(), 32 << 10);
    }

    Geometry digitHistogram(int bytes) {
        return geometry(1024, 64, VECTOR_BYTES, bytes, 1, 0);
    }

    int digitHistogramBytes() {
        return Math.min(device.sharedBytesPerBlock(), 128 << 10);
    }

    /** A radix pass needs a thread for each digit. */
    Geometry radix(int bytes) {
        int threads = isRoomy() ? 512 : RadixSort.RADIX;
        int slots = slots(staged(threads, 128), bytes);
        return new Geometry(threads, slots, 1, Math.min(slots, isSimulated() ? 2 : 4), 2, 0);
    }

    /** Below this many elements, whole tiles would leave most of the device idle, so all tiles are ragged. */
    long leastForWholeTiles(Geometry geometry) {
        return isSimulated() ? 0 : (long) geometry.tileSize() * device.units() / 2;
    }

    /** An odd number of slots keeps the threads' consecutive parts in different banks. */
    Geometry tileSort(int bytes) {
        int threads = threads(isRoomy() ? 512 : 256);
        return new Geometry(threads, slots(staged(threads, 64), bytes) | 1, 1, 1, 0, 0);
    }

    Geometry merge(int bytes) {
        Geometry first = tileSort(bytes);
        return new Geometry(first.threads() / 2, first.rows(), 1, 1, 0, 0);
    }

    /** The lanes that search for one split: many while latency counts, and one when traffic does. */
    static int searchers(long splits) {
        return splits <= 512 ? 32 : splits <= 8192 ? 8 : 1;
    }

    private Geometry geometry(
            int threads, int bytesPerThread, int bytesPerRow, int bytes, int blocksPerUnit, int prefetchTiles) {
        int slots = slots(bytesPerThread, bytes);
        int width = Math.min(slots, Integer.highestOneBit(Math.max(1, bytesPerRow / bytes)));
        return new Geometry(
                threads(threads), slots / width, width, 1, blocksPerUnit, isSimulated() ? 0 : prefetchTiles);
    }

    private int slots(int bytesPerThread, int bytes) {
        return Math.clamp(bytesPerThread / bytes, 1, isSimulated() ? SIMULATED_SLOTS : MAX_SLOTS);
    }

    private int threads(int wanted) {
        return isSimulated() ? 128 : Math.min(wanted, device.maxBlockSize());
    }

    /** The bytes for each thread that fit half of the shared memory. */
    private int staged(int threads, int wanted) {
        return Math.min(wanted, device.sharedBytesPerBlock() / 2 / threads);
    }

    private boolean isRoomy() {
        return !isSimulated() && device.sharedBytesPerBlock() >= 128 << 10;
    }

    private boolean isSimulated() {
        return device.has(DeviceInfo.Trait.SIMULATED);
    }
}
