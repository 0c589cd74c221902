package dev.merapi.internal.kernel;

/** Where an address points. A global address has 64 bits; the others have 32, and mean nothing outside their space. */
public enum Space implements Specialized {
    /** Memory that all threads reach. */
    GLOBAL,
    /** Memory of one block. */
    SHARED,
    /** Memory of one thread. */
    PRIVATE,
    /** Read-only tables that are part of the code. */
    CONSTANT
}
