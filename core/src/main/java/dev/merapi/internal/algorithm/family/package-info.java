/** The algorithms behind the static methods on several ranges. */
@NullMarked
package dev.merapi.internal.algorithm.family;

import org.jspecify.annotations.NullMarked;
