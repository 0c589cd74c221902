/**
 * What the interpreter knows of a Java value and of a path, and the builder that it emits with. May use {@code
 * capture} and {@code classfile}.
 */
@NullMarked
package dev.merapi.internal.bytecode.value;

import org.jspecify.annotations.NullMarked;
