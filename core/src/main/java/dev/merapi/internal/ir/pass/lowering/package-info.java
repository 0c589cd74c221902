/** Turns faults and printing into stores to a status block. It uses {@code simplify}. */
@NullMarked
package dev.merapi.internal.ir.pass.lowering;

import org.jspecify.annotations.NullMarked;
