/**
 * Arrays of several dimensions, and matrix products with lambdas fused in. Start at {@link dev.merapi.array.DeviceArray}. May use
 * {@code algorithm} and all below it.
 *
 * <p>The {@linkplain dev.merapi.algorithm rules of the algorithms} hold here too, but a target may overlap any input.
 *
 * @since 0.2.0
 */
@NullMarked
package dev.merapi.array;

import org.jspecify.annotations.NullMarked;
