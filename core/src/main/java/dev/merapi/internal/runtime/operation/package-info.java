/** One call of an algorithm, which reaches its queue or graph as a whole. May use {@code program} and below. */
@NullMarked
package dev.merapi.internal.runtime.operation;

import org.jspecify.annotations.NullMarked;
