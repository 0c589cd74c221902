/** How a group of lanes holds a value, and its arithmetic and accesses to memory. May use {@code work} and the IR. */
@NullMarked
package dev.merapi.internal.emit.lanes.value;

import org.jspecify.annotations.NullMarked;
