/** Turns faults and printing into stores to a status block, and approximations into arithmetic. It uses {@code simplify}. */
@NullMarked
package dev.merapi.internal.ir.pass.lowering;

import org.jspecify.annotations.NullMarked;
