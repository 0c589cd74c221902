package dev.merapi.runtime;

import dev.merapi.error.ComputeException;
import dev.merapi.internal.runtime.memory.Pool;
import dev.merapi.internal.runtime.memory.PoolStatistics;

/**
 * A context's cache of memory. What is closed comes back here at once, and its queue's next allocation may have it with
 * no wait and no call to the driver. The pool gives memory up by itself when an allocation would otherwise fail.
 */
public sealed interface MemoryPool permits Pool {
    /** {@return the most bytes that the pool may hold, used and cached together} At first it is {@code Long.MAX_VALUE}. */
    long limit();

    /**
     * Sets the limit, and trims the pool to it. An allocation that would pass it throws {@code OUT_OF_MEMORY}.
     *
     * @throws ComputeException {@code INVALID_SIZE} if it is negative
     */
    void setLimit(long bytes);

    /**
     * Gives cached memory back to the driver, after the work that still uses it, until at most {@code keptBytes} are cached.
     *
     * @throws ComputeException {@code INVALID_SIZE} if that is negative
     */
    void trim(long keptBytes);

    /** {@return the pool's state at this moment} */
    Statistics statistics();

    /** A pool's state. Sizes are as the pool rounds them: up by at most an eighth, and to a multiple of 256 bytes. */
    sealed interface Statistics permits PoolStatistics {
        /** {@return what open allocations hold} */
        long usedBytes();

        /** {@return what waits to be used again} */
        long cachedBytes();

        /** {@return the most that was ever in use} */
        long peakUsedBytes();

        /** {@return how many allocations the cache served} */
        long hits();

        /** {@return how many allocations went to the driver} */
        long misses();
    }
}
