/** The OpenCL back end. May use {@code internal.driver}, its {@code ffi}, and the C emitter. */
@NullMarked
package dev.merapi.internal.driver.opencl;

import org.jspecify.annotations.NullMarked;
