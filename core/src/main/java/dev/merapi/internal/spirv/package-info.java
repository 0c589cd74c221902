/**
 * Reads OpenCL-flavour SPIR-V into the IR. One translator does two jobs: at load it goes over each function once,
 * without following calls, only to check it; later it builds a kernel with every call inlined. So what loads also
 * translates. Uses {@code ir}, {@code kernel}, {@code error}, and {@code bytecode} for the mathematical library.
 */
@NullMarked
package dev.merapi.internal.spirv;

import org.jspecify.annotations.NullMarked;
