/** The exception that Merapi throws when it refuses something, and its codes. Uses no other package. */
@NullMarked
package dev.merapi.error;

import org.jspecify.annotations.NullMarked;
