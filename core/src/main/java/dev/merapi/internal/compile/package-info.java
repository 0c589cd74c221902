/**
 * The one place that puts front ends, passes and emitters together, and the caches that spare a kernel that way. Uses
 * {@code internal.emit}, {@code internal.cache} and below.
 */
@NullMarked
package dev.merapi.internal.compile;

import org.jspecify.annotations.NullMarked;
