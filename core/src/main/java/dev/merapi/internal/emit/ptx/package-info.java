/** Prints IR as PTX, for NVIDIA's driver to compile. Uses only {@code internal.emit}, {@code internal.ir} and below. */
@NullMarked
package dev.merapi.internal.emit.ptx;

import org.jspecify.annotations.NullMarked;
