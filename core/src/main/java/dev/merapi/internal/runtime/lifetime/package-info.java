/** Frees each thing of a context once, after its last use, and closes the context under no call. May use {@code device}. */
@NullMarked
package dev.merapi.internal.runtime.lifetime;

import org.jspecify.annotations.NullMarked;
