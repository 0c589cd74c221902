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
 *   <li><b>Work is queued</b> on the queue of the first range of a call. It is ordered, on whichever queue,
 *       after the writes to all that it reads, captured vectors too, and after the reads and writes of all that it writes.
 *       A call that gives the host a value or a size waits, and others may return at once. Each call happens at one
 *       moment, whatever other threads do with its vectors.
 *   <li><b>A fault follows the memory that it spoilt.</b> A call that faults, or that reads spoilt memory, throws if it
 *       gives the host a value. If it makes a vector, that throws at every read until it is wholly overwritten. Else
 *       it spoils its targets as a {@linkplain dev.merapi.runtime.CommandQueue queue's command} does.
 *   <li><b>Sizes must agree</b>, or the call is refused with {@code INVALID_SIZE}.
 *   <li><b>A target may be an input</b> only where the method says that it works in place, and then only if each element
 *       is read just for the result at its own place, as through {@code map} and {@code zip}. Other overlap is refused
 *       with {@code INVALID_VALUE}. A lambda that captures the target reads it as it was before the call.
 * </ul>
 */
@NullMarked
package dev.merapi.algorithm;

import org.jspecify.annotations.NullMarked;
