/**
 * What stands in for methods whose own code cannot or should not be inlined: the intrinsics, the JDK's native and
 * closed parts, and device code written in Java. May use the other parts of the front end.
 */
@NullMarked
package dev.merapi.internal.bytecode.library;

import org.jspecify.annotations.NullMarked;
