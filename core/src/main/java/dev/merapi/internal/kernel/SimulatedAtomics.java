package dev.merapi.internal.kernel;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.VarHandle;

/** Atomics on raw bits, for simulated threads. */
final class SimulatedAtomics {
    private static final VarHandle INT = ValueLayout.JAVA_INT.varHandle();
    private static final VarHandle LONG = ValueLayout.JAVA_LONG.varHandle();

    private SimulatedAtomics() {}

    static long load(Lane lane, Scalar scalar, long address) {
        lane.pause();
        return read(lane.memory(), scalar, address);
    }

    static long compareAndExchange(Lane lane, Scalar scalar, long address, long expected, long bits) {
        lane.pause();
        return swap(lane.memory(), scalar, address, expected, bits);
    }

    static long update(Lane lane, AtomicKind kind, Scalar scalar, long address, long bits) {
        long operand = scalar.bytes() == 4 ? (int) bits : bits;
        long old = load(lane, scalar, address);
        while (true) {
            long seen = swap(lane.memory(), scalar, address, old, combine(kind, scalar, old, operand));
            if (seen == old) return old;
            old = seen;
        }
    }

    private static long read(MemorySegment memory, Scalar scalar, long address) {
        return scalar.bytes() == 4 ? (int) INT.getVolatile(memory, address) : (long) LONG.getVolatile(memory, address);
    }

    private static long swap(MemorySegment memory, Scalar scalar, long address, long expected, long bits) {
        return scalar.bytes() == 4
                ? (int) INT.compareAndExchange(memory, address, (int) expected, (int) bits)
                : (long) LONG.compareAndExchange(memory, address, expected, bits);
    }

    /** Sign extension keeps both the signed and the unsigned order of ints, so one rule serves both widths. */
    private static long combine(AtomicKind kind, Scalar scalar, long a, long b) {
        return switch (kind) {
            case ADD ->
                switch (scalar) {
                    case FLOAT ->
                        Float.floatToRawIntBits(Float.intBitsToFloat((int) a) + Float.intBitsToFloat((int) b));
                    case DOUBLE -> Double.doubleToRawLongBits(Double.longBitsToDouble(a) + Double.longBitsToDouble(b));
                    default -> a + b;
                };
            case MIN -> Math.min(a, b);
            case MAX -> Math.max(a, b);
            case UNSIGNED_MIN -> Long.compareUnsigned(a, b) <= 0 ? a : b;
            case UNSIGNED_MAX -> Long.compareUnsigned(a, b) >= 0 ? a : b;
            case AND -> a & b;
            case OR -> a | b;
            case XOR -> a ^ b;
            case EXCHANGE -> b;
        };
    }
}
