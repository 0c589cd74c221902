/** NVIDIA's side of {@code cudalike}: its libraries, PTX and its binary formats. May also use the PTX emitter. */
@NullMarked
package dev.merapi.internal.driver.cuda;

import org.jspecify.annotations.NullMarked;
