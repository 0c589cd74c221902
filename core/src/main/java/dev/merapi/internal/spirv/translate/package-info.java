/**
 * Walks a function's blocks and calls, and keeps the state of one kernel. What each instruction means is given to it as
 * an {@code InstructionSet}. Uses {@code value} and {@code module}.
 */
@NullMarked
package dev.merapi.internal.spirv.translate;

import org.jspecify.annotations.NullMarked;
