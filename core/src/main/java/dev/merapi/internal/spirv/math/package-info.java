/**
 * The mathematical functions that are written in Java, and the calls of them. Uses {@code translate} and the parts
 * below it, and {@code bytecode} to compile them.
 */
@NullMarked
package dev.merapi.internal.spirv.math;

import org.jspecify.annotations.NullMarked;
