/**
 * The calls that are not inlined: which of them share a device function or become a recursion, and how objects cross them. May
 * use {@code interpret} and the parts below it.
 */
@NullMarked
package dev.merapi.internal.bytecode.function;

import org.jspecify.annotations.NullMarked;
