package dev.merapi.runtime;

import dev.merapi.internal.runtime.program.BestBlock;

/** The block size at which a kernel keeps the most threads running. Two are equal when their numbers are. */
public sealed interface BlockSuggestion permits BestBlock {
    /** {@return the threads in a block} */
    int blockSize();

    /** {@return the fewest such blocks that fill the device} */
    int minGridSize();
}
