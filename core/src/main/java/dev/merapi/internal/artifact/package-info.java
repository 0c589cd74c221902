/**
 * What goes into the compiler and what comes out of it, as plain data: a target, and a kernel's code with all that the
 * runtime must know of it. Uses only {@code internal.report} and below.
 */
@NullMarked
package dev.merapi.internal.artifact;

import org.jspecify.annotations.NullMarked;
