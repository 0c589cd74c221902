/** What a compile leaves on the disk: cached binaries and dumps. Uses {@code internal.driver} and below. */
@NullMarked
package dev.merapi.internal.cache;

import org.jspecify.annotations.NullMarked;
