/**
 * Numbers commands, orders them by the memory that they touch, issues them, and reads what their kernels report. May use
 * {@code fault}, {@code heap} and below.
 */
@NullMarked
package dev.merapi.internal.runtime.queue;

import org.jspecify.annotations.NullMarked;
