/** The kernels on the merge path: merges, set operations and merge sorts. They use {@code tile}. */
@NullMarked
package dev.merapi.internal.primitive.tuned.merge;

import org.jspecify.annotations.NullMarked;
