/**
 * Devices, contexts, memory, queues and programs. Start at {@link dev.merapi.runtime.Context#open()}.
 *
 * <p>Everything here is thread-safe. A null argument throws {@code NullPointerException}, and using what is closed
 * throws {@code IllegalStateException}; closing twice is fine. Every other refusal is a {@link
 * dev.merapi.error.ComputeException}, whose code each method names. May use every package but {@code algorithm}.
 */
@NullMarked
package dev.merapi.runtime;

import org.jspecify.annotations.NullMarked;
