package dev.merapi.internal.primitive.array.product;

import dev.merapi.internal.kernel.Specialized;

/** A block's tile of the result, and how far along the sum it gets in one step. All are powers of two, but for a processor's rows. */
public record Blocking(int rows, int columns, int depth) implements Specialized {}
