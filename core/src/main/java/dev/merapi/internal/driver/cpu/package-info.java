/**
 * The two devices that run on the host: {@code cpu}, which compiles kernels to bytecode, and {@code sim}, which calls
 * their lambdas. They share memory, queues and events. May use the driver interface, the JVM emitter and the IR.
 */
@NullMarked
package dev.merapi.internal.driver.cpu;

import org.jspecify.annotations.NullMarked;
