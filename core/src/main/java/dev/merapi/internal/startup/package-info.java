/**
 * Gets a new JVM ready for its first result, on other cores, while the driver starts. Nothing waits for this work or
 * depends on it. May use the runtime and below.
 */
@NullMarked
package dev.merapi.internal.startup;

import org.jspecify.annotations.NullMarked;
