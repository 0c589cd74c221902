/** The host's dealings with classes: access to their members, their loaders, and hidden copies. Uses only {@code error}. */
@NullMarked
package dev.merapi.internal.kernel.reflect;

import org.jspecify.annotations.NullMarked;
