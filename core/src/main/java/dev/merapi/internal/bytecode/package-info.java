/**
 * Java bytecode to IR. An abstract interpreter inlines every call and keeps every object virtual, so that only scalars
 * remain. Uses only {@code internal.ir}, the kernel packages and {@code error}.
 */
@NullMarked
package dev.merapi.internal.bytecode;

import org.jspecify.annotations.NullMarked;
