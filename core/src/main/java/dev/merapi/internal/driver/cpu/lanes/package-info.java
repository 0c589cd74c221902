/**
 * Decides when a kernel of {@code cpu} runs on vector lanes, and runs it there. Both forms give the same results, so it takes whichever is
 * faster. May use {@code internal.compile} and the runners of {@code internal.emit.jvm}.
 */
@NullMarked
package dev.merapi.internal.driver.cpu.lanes;

import org.jspecify.annotations.NullMarked;
