/** What all tuned kernels are made of: the shapes of tiles, the steps of a warp, and the look-back. */
@NullMarked
package dev.merapi.internal.primitive.tuned.tile;

import org.jspecify.annotations.NullMarked;
