/** One call of an algorithm: its scratch memory, its commands and their order. */
@NullMarked
package dev.merapi.internal.runtime.operation;

import org.jspecify.annotations.NullMarked;
