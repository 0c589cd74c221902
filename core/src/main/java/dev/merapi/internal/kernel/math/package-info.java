/**
 * The implementation of {@link dev.merapi.kernel.KernelMath}. Uses only operations that IEEE 754 defines to the bit,
 * and nothing else of the library.
 *
 * <p>Each polynomial is a weighted fit of the function that its comment names. Its coefficients were rounded from the
 * lowest up, with the rest fitted again each time. Both sides of a choice are mostly computed before it, so that it
 * compiles to a selection.
 */
@NullMarked
package dev.merapi.internal.kernel.math;

import org.jspecify.annotations.NullMarked;
