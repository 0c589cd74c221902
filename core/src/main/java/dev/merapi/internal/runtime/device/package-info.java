/** Finds devices, and says what each can do. Uses no other part of the runtime. */
@NullMarked
package dev.merapi.internal.runtime.device;

import org.jspecify.annotations.NullMarked;
