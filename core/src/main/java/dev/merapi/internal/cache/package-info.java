/** What a compile leaves on the disk: cached entries and dumps. Uses only {@code internal.artifact} and below. */
@NullMarked
package dev.merapi.internal.cache;

import org.jspecify.annotations.NullMarked;
