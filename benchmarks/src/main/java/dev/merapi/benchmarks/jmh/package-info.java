/** Times the {@code cpu} device against what a Java programmer would write without it. Uses only the public API. */
@NullMarked
package dev.merapi.benchmarks.jmh;

import org.jspecify.annotations.NullMarked;
