package dev.merapi.internal.primitive.hash;

import dev.merapi.internal.kernel.ElementType;
import dev.merapi.internal.kernel.Pointer;
import dev.merapi.internal.primitive.Pair;
import dev.merapi.internal.primitive.Primitives;
import dev.merapi.internal.primitive.Source;
import dev.merapi.internal.primitive.Stages;
import dev.merapi.internal.runtime.operation.Workspace;
import java.util.Objects;

/**
 * Estimates how many different keys some rows have, in one pass, by HyperLogLog (Flajolet and others, 2007). The standard
 * error is 6.5%, and a few hundred keys are overestimated.
 */
@SuppressWarnings("serial") // lambdas are serializable only so that the compiler can find their code
final class KeyCount {
    private static final int REGISTERS_LOG = 8;
    private static final int REGISTERS = 1 << REGISTERS_LOG;
    private static final int RANKS = 32;
    private static final double BIAS = 0.7213 / (1 + 1.079 / REGISTERS);

    private KeyCount() {}

    static <K, V> long of(Workspace work, Primitives primitives, Source<Pair<K, V>> rows, long count, Draft<K> like) {
        Keying<K> keys = like.keys();
        long seed = like.seed();
        Source<Integer> bins =
                Stages.mapped(rows, row -> binOf(keys.seek(row.key(), 0).hash(seed)));
        Pointer<Long> counts = work.scratch(ElementType.LONG, REGISTERS * RANKS);
        primitives.histogram(bins, count, REGISTERS * RANKS, counts);
        Source<Long> weights = register -> {
            int highest = 0;
            for (int rank = 0; rank < RANKS; rank++) {
                if (counts.getUnchecked((long) rank * REGISTERS + register) != 0) highest = rank + 1;
            }
            return 1L << (RANKS - highest);
        };
        long sum = Objects.requireNonNull(primitives.reduce(weights, REGISTERS, ElementType.LONG, 0L, Long::sum));
        return (long) (BIAS * REGISTERS * REGISTERS * (1L << RANKS) / sum);
    }

    private static int binOf(long hash) {
        int rank = Integer.numberOfLeadingZeros((int) (hash >>> (Integer.SIZE - REGISTERS_LOG)) | 1);
        return rank * REGISTERS + (int) (hash >>> (Long.SIZE - REGISTERS_LOG));
    }
}
