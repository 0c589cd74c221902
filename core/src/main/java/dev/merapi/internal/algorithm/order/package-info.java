/** Sorts and selections, and the choice of their methods from a comparator. */
@NullMarked
package dev.merapi.internal.algorithm.order;

import org.jspecify.annotations.NullMarked;
