package dev.merapi.internal.kernel;

/** A thread's place in the launch along one axis. Each fits a non-negative int. */
public enum Coordinate implements Specialized {
    THREAD_INDEX,
    BLOCK_SIZE,
    BLOCK_INDEX,
    BLOCK_COUNT
}
