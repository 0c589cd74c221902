package dev.merapi.internal.ir;

/** One thing that an operation does besides computing its result and reaching memory. {@link Effects} says which has which. */
public enum Effect {
    /** Its accesses may race with those of other threads, so a loop around it may be waiting for them. */
    ATOMIC,
    /** No access to memory may move across it. */
    ORDERS,
    /** All live threads of the block must reach it together. */
    CONVERGES_BLOCK,
    /** All live threads of the warp must reach it together. */
    CONVERGES_WARP,
    /** It may end the thread with a fault. */
    FAULTS,
    /** It uses the launch's status block. */
    REPORTS,
    /** It only tells the hardware what is to come. */
    HINTS,
    /** It names what something else has defined, and has a meaning only in its place. */
    PINNED,
    /** Threads may get different results from equal operands and equal memory. */
    DIFFERS,
    /** It takes many cycles. */
    SLOW,
    /** It runs a function, which may loop or read tables on the strength of its caller's checks. */
    CALLS,
    /** It runs a function that calls itself, directly or not. */
    RECURSES;

    @SuppressWarnings("EnumOrdinal") // the bits are never stored
    final int bit = 1 << ordinal();
}
