/**
 * Prints IR as OpenCL C or HIP C++. The printer knows neither: each {@link Dialect} has a prelude that defines the same
 * macros. Uses only {@code internal.emit}, {@code internal.ir} and below.
 */
@NullMarked
package dev.merapi.internal.emit.c;

import org.jspecify.annotations.NullMarked;
