package dev.merapi.internal.algorithm.array;

import dev.merapi.internal.algorithm.Call;
import dev.merapi.internal.algorithm.Once;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** Knows which computed ranges of a call have only one reader. The kernel of such a one may store a formula and not its results. */
final class Readers {
    private static final Once<Readers> OF_CALL = new Once<>();

    private final Map<ComputedRange<?>, Integer> counts = new HashMap<>();

    /** Whether a lazy range has a computed one somewhere in it, which may be any. */
    private boolean hidden;

    private Readers() {}

    /** For a call that computes nothing but this formula. */
    static void count(Call call, Formula<?> whole) {
        Readers _ = OF_CALL.get(call, () -> {
            Readers readers = new Readers();
            readers.add(whole);
            return readers;
        });
    }

    static boolean hasOne(Call call, ComputedRange<?> range) {
        Readers readers = OF_CALL.find(call);
        return readers != null && !readers.hidden && readers.counts.getOrDefault(range, 0) == 1;
    }

    private void add(Formula<?> reader) {
        Set<ComputedRange<?>> read = new HashSet<>();
        for (View<?> view : reader.views()) {
            if (!(view.range() instanceof ComputedRange<?> range))
                hidden |= view.range().hasComputedStage();
            else if (read.add(range) && counts.merge(range, 1, Integer::sum) == 1)
                range.inputs().forEach(this::add);
        }
    }
}
