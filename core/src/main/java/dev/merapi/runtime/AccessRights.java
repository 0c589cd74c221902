package dev.merapi.runtime;

/** What may be done with mapped memory. */
public enum AccessRights {
    /** Nothing. The content is kept. */
    NONE,
    /** Reading only. */
    READ,
    /** Reading and writing. */
    READ_WRITE
}
