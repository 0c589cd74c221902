/**
 * The back end that CUDA and HIP share. Their symbols and constants are the two columns of {@code DriverCall} and
 * {@code DriverConstant}; what differs in kind is behind {@code Vendor}. May use {@code internal.driver} and its {@code ffi}.
 */
@NullMarked
package dev.merapi.internal.driver.cudalike;

import org.jspecify.annotations.NullMarked;
