/**
 * Vectors on a device, lazy ranges over them, and parallel algorithms. Start at {@link
 * dev.merapi.algorithm.DeviceVector}. May use {@code runtime} and all below it.
 *
 * <p>These rules hold for everything here:
 *
 * <ul>
 *   <li><b>Operators need only be associative.</b> They see real elements only, in order, and an initial value counts
 *       once. Sorts and merges are stable, and filters and partitions keep order. Empty ranges work.
 *   <li><b>Lambdas are device code</b>, and must not return null. But for the action of {@code forEach}, they may be
 *       called for an element more than once, or not at all if its result is not needed, so they should have no effects.
 *   <li><b>Work is queued</b> on the queue of the first range of a call. A call that gives the host a value or a
 *       size waits, and others may return at once. A fault in a lambda is thrown by the next wait, and leaves the targets' content unspecified.
 *   <li><b>Sizes must agree</b>, or the call is refused with {@code INVALID_SIZE}.
 *   <li><b>A target may be an input</b> only where the method says that it works in place, and then only if each element
 *       is read just for the result at its own place, as through {@code map} and {@code zip}. Other overlap is refused
 *       with {@code INVALID_VALUE}. Memory that a lambda captures is not checked for overlap.
 * </ul>
 */
@NullMarked
package dev.merapi.algorithm;

import org.jspecify.annotations.NullMarked;
