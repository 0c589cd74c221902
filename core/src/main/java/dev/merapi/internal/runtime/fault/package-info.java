/**
 * Works out what a fault has spoilt, and who must hear of it. It calls no driver, and the context's lock guards all of
 * it. May use {@code lifetime} and below.
 */
@NullMarked
package dev.merapi.internal.runtime.fault;

import org.jspecify.annotations.NullMarked;
