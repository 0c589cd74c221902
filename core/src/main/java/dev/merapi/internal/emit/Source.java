package dev.merapi.internal.emit;

/**
 * The text of one kernel and all that it calls. The kernel takes its words as one parameter, by value.
 *
 * @param entry the kernel's name in the text
 * @param reservedSharedBytes static shared memory that lies at the start of the dynamic part, so that a launch must add
 *     it to the size that the user asked for
 */
public record Source(String text, String entry, int reservedSharedBytes) {}
