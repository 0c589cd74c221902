/**
 * One typed SSA form over an unstructured control-flow graph, with block parameters in place of phis. It holds only
 * scalars and short vectors of them: front ends take objects and structs apart. Uses only {@code kernel} and {@code error}.
 */
@NullMarked
package dev.merapi.internal.ir;

import org.jspecify.annotations.NullMarked;
