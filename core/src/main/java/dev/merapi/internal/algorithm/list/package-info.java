/** Moves lists of elements to and from a device. */
@NullMarked
package dev.merapi.internal.algorithm.list;

import org.jspecify.annotations.NullMarked;
