package dev.merapi.internal.ir.pass.simplify;

import dev.merapi.internal.ir.Block;
import dev.merapi.internal.ir.Builder;
import dev.merapi.internal.ir.Value;

/** A test before a {@link CountedLoop} that settles some of its branches for all trips. */
public interface LoopGuard {
    /** Whether the block's branch stays in the loop whenever the test holds. */
    boolean settles(Block block);

    /** Appends the test. It may hold only if the loop {@link CountedLoop.Outset#ends ends}. */
    Value test(Builder out, CountedLoop.Outset outset);
}
