package dev.merapi.internal.artifact;

import java.util.List;

/**
 * What must hold at a launch for a kernel's {@linkplain Artifact.Usual usual version} to run.
 *
 * @param apart whether no pointer that the kernel may write through may reach the same bytes as another
 */
public record Premises(List<Word> words, boolean apart) {
    /** The argument at an index is at most {@code most}, both read as unsigned, and a multiple of a power of two. */
    public record Word(int index, long most, int multiple) {
        public boolean holdsFor(long value) {
            return Long.compareUnsigned(value, most) <= 0 && (value & (multiple - 1)) == 0;
        }
    }
}
