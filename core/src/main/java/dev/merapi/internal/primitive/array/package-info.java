/**
 * The kernels of arrays. Each sees its arrays as stacks of sheets, with the two axes that matter to it as rows and columns.
 * Uses the other primitives' sources, sinks and tiles.
 */
@NullMarked
package dev.merapi.internal.primitive.array;

import org.jspecify.annotations.NullMarked;
