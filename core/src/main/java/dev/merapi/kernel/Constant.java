package dev.merapi.kernel;

/**
 * A captured number that becomes part of a kernel's code, so that it can size an array or unroll a loop. A kernel
 * compiles again for each new value; every other captured value is an argument.
 *
 * @param value the number
 */
public record Constant(int value) {}
