/**
 * The interface that every back end implements. A back end only translates: the runtime has validated each argument,
 * and it owns pools, staging, lifetimes and faults. Unless it says otherwise, a method may be called from any thread, and fails with a
 * {@code ComputeException}. May use the emitters, the IR, {@code kernel} and {@code error}.
 */
@NullMarked
package dev.merapi.internal.driver;

import org.jspecify.annotations.NullMarked;
