package dev.merapi.internal.kernel.matrix;

import dev.merapi.internal.kernel.Intrinsics;
import dev.merapi.internal.kernel.Lane;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.VarHandle;

/** The simulator's model of the signals of {@link WarpGroups}. */
final class SimulatedSignals {
    private static final VarHandle WORD = ValueLayout.JAVA_LONG.varHandle();
    private static final int MOST_ARRIVALS = (1 << 15) - 1;

    /** What a signal's 8 bytes hold. */
    private record Phase(int parity, int arrivals, int missing, int bytes) {
        static Phase of(long bits) {
            int low = (int) bits;
            return new Phase(
                    low >>> 30, (low >> 15) & MOST_ARRIVALS, low & MOST_ARRIVALS, (int) (bits >> Integer.SIZE));
        }

        long bits() {
            return (long) bytes << Integer.SIZE | (long) parity << 30 | (long) arrivals << 15 | missing;
        }

        Phase after(int arrived, int announced) {
            if (arrived > missing) throw new IllegalStateException("more threads arrive than a signal expects");
            return missing == arrived && bytes + announced == 0
                    ? new Phase(parity ^ 1, arrivals, arrivals, 0)
                    : new Phase(parity, arrivals, missing - arrived, bytes + announced);
        }
    }

    private SimulatedSignals() {}

    static void prepare(long signal, int arrivals) {
        WORD.setVolatile(Intrinsics.current().memory(), signal, new Phase(0, arrivals, arrivals, 0).bits());
    }

    static void change(long signal, int arrived, int announced) {
        MemorySegment memory = Intrinsics.current().memory();
        long bits;
        do {
            bits = (long) WORD.getVolatile(memory, signal);
        } while (!WORD.compareAndSet(
                memory, signal, bits, Phase.of(bits).after(arrived, announced).bits()));
    }

    static void await(long signal, int parity) {
        Lane lane = Intrinsics.current();
        MemorySegment memory = lane.memory();
        while (Phase.of((long) WORD.getVolatile(memory, signal)).parity == parity) lane.pause();
    }
}
