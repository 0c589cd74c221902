/**
 * One typed SSA form over an unstructured control-flow graph, with block parameters in place of phis. It holds only
 * scalars: front ends take objects, vectors and structs apart. Uses only {@code kernel} and {@code error}.
 */
@NullMarked
package dev.merapi.internal.ir;

import org.jspecify.annotations.NullMarked;
