/** Kernels of every origin: their loading, their arguments and their launches. May use {@code memory} and below. */
@NullMarked
package dev.merapi.internal.runtime.program;

import org.jspecify.annotations.NullMarked;
