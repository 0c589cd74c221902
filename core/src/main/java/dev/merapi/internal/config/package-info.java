/** The switches that users set from outside a program. Uses only the JDK. */
@NullMarked
package dev.merapi.internal.config;

import org.jspecify.annotations.NullMarked;
