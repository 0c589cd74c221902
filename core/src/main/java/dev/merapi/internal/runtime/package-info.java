/** The implementation of {@code runtime}, where all validation happens. May use every package below it. */
@NullMarked
package dev.merapi.internal.runtime;

import org.jspecify.annotations.NullMarked;
