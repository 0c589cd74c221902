package dev.merapi.runtime;

/**
 * The block size at which a kernel keeps the most threads running.
 *
 * @param blockSize the threads in a block
 * @param minGridSize the fewest such blocks that fill the device
 */
public record BlockSuggestion(int blockSize, int minGridSize) {}
