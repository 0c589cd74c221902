/** The switches and the modules that users choose from outside a program. Uses only {@code error}. */
@NullMarked
package dev.merapi.internal.config;

import org.jspecify.annotations.NullMarked;
