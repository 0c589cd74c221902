/**
 * Gets a new JVM ready for its first calls, on other cores, while the driver starts. Nothing waits for this work or
 * depends on it. May use all layers; only {@code Startup} is used from outside.
 */
@NullMarked
package dev.merapi.internal.startup;

import org.jspecify.annotations.NullMarked;
