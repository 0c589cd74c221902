/** The passes that fold, unroll and inline, and the rewriting that all passes share. */
@NullMarked
package dev.merapi.internal.ir.pass.simplify;

import org.jspecify.annotations.NullMarked;
