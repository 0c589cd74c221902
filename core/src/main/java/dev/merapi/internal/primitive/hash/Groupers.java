package dev.merapi.internal.primitive.hash;

import dev.merapi.internal.runtime.operation.Workspace;

/** The blocks or cores that group rows. Each merges in a small table of its own, and empties that into the draft. */
interface Groupers {
    long count();

    /** All their threads have numbers below this. */
    long threads();

    /** Whether each table can take so many keys, so that spilling would not pay. */
    boolean hold(long keys);

    /** How many keys a partition should have. */
    long keysEach();

    /** Queues the grouping of a job's rows, but for those that go to its spill. */
    <K, V> void group(Workspace work, Grouping<K, V> job);

    /** Queues the grouping of spilled rows, a partition at a time. */
    <K, V> void gather(Workspace work, Grouping<K, V> job, Spill<K, V> spill);
}
