/** What one lane does, as scalar IR: its tail, what it hands from trip to trip, and the rewrites that prepare it. May use the IR and its passes. */
@NullMarked
package dev.merapi.internal.emit.lanes.work;

import org.jspecify.annotations.NullMarked;
