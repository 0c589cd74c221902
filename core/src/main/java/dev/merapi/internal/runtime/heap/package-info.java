/** The driver's allocator, and what it does before it gives up. May use {@code lifetime} and below. */
@NullMarked
package dev.merapi.internal.runtime.heap;

import org.jspecify.annotations.NullMarked;
