/**
 * Reads OpenCL-flavour SPIR-V into the IR. This package has what the runtime holds, programs and their kernels, and
 * puts the parts below it together. One translator does two jobs: at load it goes over each function once, without
 * following calls, only to check it; later it builds a kernel with every call inlined. So what loads also translates.
 * Uses {@code ir}, {@code kernel}, {@code error} and its parts.
 */
@NullMarked
package dev.merapi.internal.spirv;

import org.jspecify.annotations.NullMarked;
