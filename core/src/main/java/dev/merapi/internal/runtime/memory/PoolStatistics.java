package dev.merapi.internal.runtime.memory;

import dev.merapi.runtime.MemoryPool;

/** A pool's counters at one moment. */
public record PoolStatistics(long usedBytes, long cachedBytes, long peakUsedBytes, long hits, long misses)
        implements MemoryPool.Statistics {}
