/** Allocations, the pool, copies and fills, and transfers to and from the host. May use {@code queue} and below. */
@NullMarked
package dev.merapi.internal.runtime.memory;

import org.jspecify.annotations.NullMarked;
