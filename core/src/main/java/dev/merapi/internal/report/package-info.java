/**
 * What kernels report to the host, as plain data: where each fault and each printed line comes from, how its exception
 * or its text is made, and the memory through which they arrive. Uses only the kernel packages and {@code error}.
 */
@NullMarked
package dev.merapi.internal.report;

import org.jspecify.annotations.NullMarked;
