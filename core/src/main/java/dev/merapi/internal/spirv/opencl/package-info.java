/**
 * The functions of the extended instruction set OpenCL.std. Uses {@code instruction} and the parts below it.
 */
@NullMarked
package dev.merapi.internal.spirv.opencl;

import org.jspecify.annotations.NullMarked;
