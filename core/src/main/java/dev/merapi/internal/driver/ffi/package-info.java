/** Finds vendors' libraries and calls their C functions. May use {@code internal.driver} and {@code error}. */
@NullMarked
package dev.merapi.internal.driver.ffi;

import org.jspecify.annotations.NullMarked;
