/**
 * SPIR-V's numbers, pointers, memory and built-in variables in terms of the IR. Uses {@code module}.
 */
@NullMarked
package dev.merapi.internal.spirv.value;

import org.jspecify.annotations.NullMarked;
