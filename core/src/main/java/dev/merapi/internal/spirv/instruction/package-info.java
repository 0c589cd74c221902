/**
 * SPIR-V's own instructions, a class for each family. Uses {@code math}, {@code translate} and the parts below them.
 */
@NullMarked
package dev.merapi.internal.spirv.instruction;

import org.jspecify.annotations.NullMarked;
