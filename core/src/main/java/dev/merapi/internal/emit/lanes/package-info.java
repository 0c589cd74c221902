/**
 * Rewrites IR so that each lane of a processor's vectors runs a thread, or a trip of a loop. The result is IR with vectors and scalar
 * control flow. May use the IR and its passes.
 */
@NullMarked
package dev.merapi.internal.emit.lanes;

import org.jspecify.annotations.NullMarked;
