/** The passes that remove, merge and move checks. They use {@code simplify}. */
@NullMarked
package dev.merapi.internal.ir.pass.check;

import org.jspecify.annotations.NullMarked;
