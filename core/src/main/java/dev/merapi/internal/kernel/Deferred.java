package dev.merapi.internal.kernel;

/**
 * A stream, a range or a vector of the algorithms. Unlike a {@link Pointer}, it learns where its elements are only when
 * an operation uses it. The layers below the algorithms know one by this mark.
 */
public interface Deferred {}
