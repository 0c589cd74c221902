package dev.merapi.internal.kernel;

/**
 * A captured slice. Device code reads the pointer of the whole vector through it, but reaches only some of the elements,
 * so only those count as read or written.
 */
public interface Window {
    /** The part of the vector's elements that it shows, as far as they exist. */
    Pointer<?> narrow(Pointer<?> whole);
}
