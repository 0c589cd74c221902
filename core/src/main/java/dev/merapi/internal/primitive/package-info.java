/**
 * The few parallel primitives that every algorithm is composed from, as Java kernels. May use {@code runtime} and all
 * below it.
 */
@NullMarked
package dev.merapi.internal.primitive;

import org.jspecify.annotations.NullMarked;
