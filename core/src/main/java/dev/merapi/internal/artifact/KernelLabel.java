package dev.merapi.internal.artifact;

/**
 * How a profile names a kernel.
 *
 * @param source the file and line of the user's first code in it, such as {@code Main.java:12}; empty if it has none
 */
public record KernelLabel(String name, String source) {}
