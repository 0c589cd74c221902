/**
 * The multi-pass form of the primitives, in which a thread handles a contiguous chunk. It needs no warps, no waiting
 * between blocks and no 64-bit atomics, so it runs on every device. May use what {@code internal.primitive} may.
 */
@NullMarked
package dev.merapi.internal.primitive.portable;

import org.jspecify.annotations.NullMarked;
