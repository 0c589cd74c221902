/**
 * Small matrices in a warp's registers, and the intrinsics of tensor cores with the simulator's model of each. Uses only
 * its own layer and those below.
 */
@NullMarked
package dev.merapi.internal.kernel.matrix;

import org.jspecify.annotations.NullMarked;
