/** Turns IR into a hidden class whose methods loop over a block's threads. With vectors in the IR, they call the Vector API. May use the IR and {@code error}. */
@NullMarked
package dev.merapi.internal.emit.jvm;

import org.jspecify.annotations.NullMarked;
