/** What the emitters share: names, layouts, and the stored IR from which lanes are compiled. Uses only {@code internal.ir} and below. */
@NullMarked
package dev.merapi.internal.emit;

import org.jspecify.annotations.NullMarked;
