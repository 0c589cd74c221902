/**
 * The cases of the suite {@code rows}, in a class for each family of algorithms. Each has the name and the data of its
 * twin in {@code benchmarks/cuda/rows}. Uses the public API, and the harness's generator of data.
 */
@NullMarked
package dev.merapi.benchmarks.rows;

import org.jspecify.annotations.NullMarked;
