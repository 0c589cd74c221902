/** AMD's side of {@code cudalike}: its libraries, HIP C++ and code objects. May also use the C emitter. */
@NullMarked
package dev.merapi.internal.driver.hip;

import org.jspecify.annotations.NullMarked;
