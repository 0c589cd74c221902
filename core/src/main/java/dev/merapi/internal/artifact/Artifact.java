package dev.merapi.internal.artifact;

import dev.merapi.internal.report.Reports;

/**
 * A compiled kernel. It refers to nothing of the compiler, so a later JVM can run it without loading any of that.
 *
 * @param words how many 8-byte arguments it takes, from the status address to the tag
 */
public record Artifact(KernelLabel label, Emitted code, int words, Usage usage, Reports reports) {}
