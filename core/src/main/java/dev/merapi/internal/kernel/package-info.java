/**
 * The implementation of {@code kernel}. It is plain Java over {@link dev.merapi.internal.kernel.Intrinsics}, so the
 * compiler and the simulator run the same code. Uses only {@code kernel} and {@code error}.
 */
@NullMarked
package dev.merapi.internal.kernel;

import org.jspecify.annotations.NullMarked;
