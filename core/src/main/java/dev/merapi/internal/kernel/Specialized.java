package dev.merapi.internal.kernel;

/**
 * Marks an immutable value that becomes part of a kernel's code when it is captured, with all that its fields reach.
 * Kernels are told apart by its {@code equals}. Captured classes and the public {@code Constant} count as marked.
 */
public interface Specialized {}
