/** Apache Arrow's fixed-width vectors on a device. Uses Merapi's public API and Arrow. */
@NullMarked
package dev.merapi.arrow;

import org.jspecify.annotations.NullMarked;
