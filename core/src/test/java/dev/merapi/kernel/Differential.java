package dev.merapi.kernel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.merapi.runtime.Allocation;
import dev.merapi.runtime.Context;
import dev.merapi.runtime.Grid;
import dev.merapi.runtime.MemoryKind;
import java.io.Serializable;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.SplittableRandom;

/** Runs a function on a device and on the JVM, which is the oracle. */
final class Differential {
    interface Case extends Serializable {
        long apply(int a, int b);
    }

    private static final int[] EDGES = {
        0, 1, -1, 2, 3, 4, 5, 7, 8, 11, 20, 31, 32, 63, 64, -129, 46341, Integer.MAX_VALUE, Integer.MIN_VALUE
    };

    private Differential() {}

    /** Compares the results for all pairs of some edge values, and for random pairs. */
    static void assertMatchesJvm(Context context, Case function) {
        SplittableRandom random = new SplittableRandom(1);
        long[] pairs = new long[EDGES.length * EDGES.length + 100];
        Arrays.setAll(
                pairs,
                i -> i < EDGES.length * EDGES.length
                        ? pair(EDGES[i / EDGES.length], EDGES[i % EDGES.length])
                        : random.nextLong());
        long[] actual = run(context, pairs.length, i -> function.apply((int) (pairs[i] >> 32), (int) pairs[i]));
        for (int i = 0; i < pairs.length; i++) {
            int a = (int) (pairs[i] >> 32);
            int b = (int) pairs[i];
            assertThat(actual[i]).as("for %d and %d", a, b).isEqualTo(function.apply(a, b));
        }
    }

    /** Checks that the device throws what the JVM throws, and gives that. */
    static Throwable assertThrowsAsJvm(Context context, int a, int b, Case function) {
        Throwable expected = catchThrowable(() -> function.apply(a, b));
        Throwable actual = catchThrowable(() -> apply(context, a, b, function));
        assertThat(expected).isNotNull();
        assertThat(actual).isExactlyInstanceOf(expected.getClass());
        // These two describe bytecode and class loaders, of which a device knows nothing.
        if (!(expected instanceof NullPointerException || expected instanceof ClassCastException)
                && expected.getMessage() != null) {
            assertThat(actual).hasMessageContaining(expected.getMessage());
        }
        return actual;
    }

    static long apply(Context context, int a, int b, Case function) {
        return run(context, 1, i -> function.apply(a, b))[0];
    }

    /** The function's results for all indices below {@code count}. Few threads share them, to spare the simulator. */
    static long[] run(Context context, int count, DeviceFunction<Integer, Long> function) {
        try (Allocation<Long> memory = context.allocate(long.class, count, MemoryKind.DEVICE)) {
            DevicePtr<Long> out = memory.pointer();
            context.queue().launch(Grid.of(Math.min(count, 64)), t -> {
                for (int i = (int) t.globalIndex(); i < count; i += 64) out.set(i, function.apply(i));
            });
            long[] results = new long[count];
            context.queue().copy(out, MemorySegment.ofArray(results));
            return results;
        }
    }

    private static long pair(int a, int b) {
        return (long) a << 32 | Integer.toUnsignedLong(b);
    }
}
