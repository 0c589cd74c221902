/**
 * The implementation of {@code array}: formulas over views of ranges, and the choice of a kernel for each. Uses the ranges
 * and calls of {@code internal.algorithm}, and the primitives.
 */
@NullMarked
package dev.merapi.internal.algorithm.array;

import org.jspecify.annotations.NullMarked;
