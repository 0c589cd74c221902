package dev.merapi.internal.runtime.program;

import dev.merapi.internal.artifact.Premises;
import dev.merapi.internal.runtime.queue.Use;

/** The usual version of a kernel, with the test of its {@link Premises} that each launch makes. */
final class UsualCode {
    final CompiledCode code;
    private final Premises.Word[] premises;
    private final boolean apart;

    UsualCode(CompiledCode code, Premises premises) {
        this.code = code;
        this.premises = premises.words().toArray(new Premises.Word[0]);
        this.apart = premises.apart();
    }

    /**
     * Whether it may run.
     *
     * @param words may still lack the addresses of captured arrays, whose copies are aligned and lie apart from all else
     * @param uses starts with those of the captured pointers
     */
    boolean suits(long[] words, Use[] uses, int pointers) {
        for (Premises.Word premise : premises) {
            if (!premise.holdsFor(words[premise.index()])) return false;
        }
        return !apart || lieApart(uses, pointers);
    }

    private static boolean lieApart(Use[] uses, int pointers) {
        for (int i = 0; i < pointers; i++) {
            if (uses[i].resource().isAliased()) return false;
            for (int j = 0; j < i; j++) {
                if ((uses[i].access().writes() || uses[j].access().writes()) && uses[i].overlaps(uses[j])) return false;
            }
        }
        return true;
    }
}
