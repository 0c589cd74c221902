/**
 * Java bytecode to IR. An abstract interpreter inlines calls and keeps every object virtual, so that only scalars
 * remain. This package has the ways in, and its parts do the work. Uses only {@code internal.ir} and below.
 */
@NullMarked
package dev.merapi.internal.bytecode;

import org.jspecify.annotations.NullMarked;
