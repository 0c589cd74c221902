/**
 * What a kernel takes from the host: how each launch checks its shape and copies its values, and the transcript by
 * which a later JVM knows that a stored kernel still holds. It needs nothing of the interpreter or the IR. May use
 * {@code classfile}.
 */
@NullMarked
package dev.merapi.internal.bytecode.capture;

import org.jspecify.annotations.NullMarked;
