/**
 * The abstract interpreter: it follows a method's paths, and joins them. It learns of the host's classes and objects
 * only through a {@code Transcript}. May use {@code value}, {@code capture} and {@code classfile}.
 */
@NullMarked
package dev.merapi.internal.bytecode.interpret;

import org.jspecify.annotations.NullMarked;
