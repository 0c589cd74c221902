/**
 * The implementation of {@code algorithm}: it checks each call, and composes it from the primitives. May use {@code
 * internal.primitive}, {@code runtime} and all below them.
 */
@NullMarked
package dev.merapi.internal.algorithm;

import org.jspecify.annotations.NullMarked;
