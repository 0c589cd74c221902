/** What device code sees: pointers, its thread, atomics and the lambda types. Uses only {@code error}. */
@NullMarked
package dev.merapi.kernel;

import org.jspecify.annotations.NullMarked;
