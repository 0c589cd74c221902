/**
 * The primitives for devices with warps and forward progress: single passes by decoupled look-back, with wide
 * accesses. A thread that faults leaves its neighbours with arbitrary values, so every index that depends on data is
 * clamped or checked.
 */
@NullMarked
package dev.merapi.internal.primitive.tuned;

import org.jspecify.annotations.NullMarked;
