package dev.merapi.internal.runtime.program;

import dev.merapi.runtime.BlockSuggestion;

/** The result of a search for the block size with the highest occupancy. */
public record BestBlock(int blockSize, int minGridSize) implements BlockSuggestion {}
