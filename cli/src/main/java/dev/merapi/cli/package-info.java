/** The {@code merapi} command. It is released with the library, so {@code inspect} may use the compiler's internals. */
@NullMarked
package dev.merapi.cli;

import org.jspecify.annotations.NullMarked;
