/** What the emitters of source text share: their result, names, and layouts. Uses only {@code internal.ir} and below. */
@NullMarked
package dev.merapi.internal.emit;

import org.jspecify.annotations.NullMarked;
