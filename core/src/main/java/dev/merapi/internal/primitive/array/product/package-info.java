/**
 * The kernels of matrix products. Uses {@code array} for factors and results, and the intrinsics of tensor cores.
 */
@NullMarked
package dev.merapi.internal.primitive.array.product;

import org.jspecify.annotations.NullMarked;
