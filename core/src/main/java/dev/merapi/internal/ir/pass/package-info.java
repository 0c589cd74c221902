/** The passes between a front end and an emitter. They keep Java's meaning exactly. Use only the IR and below. */
@NullMarked
package dev.merapi.internal.ir.pass;

import org.jspecify.annotations.NullMarked;
