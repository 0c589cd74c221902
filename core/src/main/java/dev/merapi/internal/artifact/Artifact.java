package dev.merapi.internal.artifact;

import dev.merapi.internal.report.Reports;
import org.jspecify.annotations.Nullable;

/**
 * A compiled kernel. It refers to nothing of the compiler, so a later JVM can run it without loading any of that.
 *
 * @param words how many 8-byte arguments it takes, from the status address to the tag
 */
public record Artifact(
        KernelLabel label,
        Emitted code,
        int words,
        Usage usage,
        Reports reports,
        @Nullable Usual usual) {
    /** A faster version, for some launches. It takes the same arguments, and does no more with them. */
    public record Usual(Artifact artifact, Premises premises) {}

    public Artifact(KernelLabel label, Emitted code, int words, Usage usage, Reports reports) {
        this(label, code, words, usage, reports, null);
    }

    /** The version that most launches run. */
    public Artifact foremost() {
        return usual == null ? this : usual.artifact;
    }
}
