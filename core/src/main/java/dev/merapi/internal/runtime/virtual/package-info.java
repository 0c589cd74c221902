/** Address ranges, physical memory and groups. May use {@code memory} and below. */
@NullMarked
package dev.merapi.internal.runtime.virtual;

import org.jspecify.annotations.NullMarked;
