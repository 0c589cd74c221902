/** Suites that time Merapi against native baselines, and their harness. Uses the public API and the JDK. */
@NullMarked
package dev.merapi.benchmarks;

import org.jspecify.annotations.NullMarked;
