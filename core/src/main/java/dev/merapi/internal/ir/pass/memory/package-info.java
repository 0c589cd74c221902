/** The passes over loads and stores, and the usual version that they work on. They use {@code simplify}. */
@NullMarked
package dev.merapi.internal.ir.pass.memory;

import org.jspecify.annotations.NullMarked;
