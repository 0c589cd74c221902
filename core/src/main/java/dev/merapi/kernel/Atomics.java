package dev.merapi.kernel;

import dev.merapi.internal.kernel.AtomicKind;
import dev.merapi.internal.kernel.Intrinsics;
import dev.merapi.internal.kernel.NarrowAtomics;
import dev.merapi.internal.kernel.Pointer;
import dev.merapi.internal.kernel.Scalar;
import dev.merapi.internal.kernel.Scope;
import java.util.function.BinaryOperator;

/**
 * Atomic operations for kernels, on numbers in global or shared memory. Each checks its index as {@link DevicePtr#get}
 * does. Those on elements of one or two bytes retry while other threads change the four aligned bytes around them, and so are slower.
 *
 * <p>The operations are relaxed: they order no other memory access. To publish data, write it, call {@link #fence} and
 * store a flag; the reader loads the flag, calls {@link #fence} and reads the data.
 *
 * {@snippet :
 * queue.launch(Grid.of(n), t -> Atomics.add(histogram, bytes.get(t.globalIndex()) & 0xff, 1));
 * }
 */
public final class Atomics {
    private Atomics() {}

    /** Adds {@code value} to an element, and returns the element's old value. */
    public static <T extends Number> T add(DevicePtr<T> pointer, long index, T value) {
        return update(AtomicKind.ADD, Pointer.of(pointer), index, value);
    }

    /** Lowers an element to {@code value}, as {@link Math#min} orders them, and returns the element's old value. */
    public static <T extends Number> T min(DevicePtr<T> pointer, long index, T value) {
        return extreme(AtomicKind.MIN, Pointer.of(pointer), index, value);
    }

    /** Raises an element to {@code value}, as {@link Math#max} orders them, and returns the element's old value. */
    public static <T extends Number> T max(DevicePtr<T> pointer, long index, T value) {
        return extreme(AtomicKind.MAX, Pointer.of(pointer), index, value);
    }

    /**
     * Adds {@code value} to a half, rounds to the nearest, and returns the element's old value.
     *
     * @since 0.2.0
     */
    public static Half add(DevicePtr<Half> pointer, long index, Half value) {
        return combine(pointer, index, value, Float::sum);
    }

    /**
     * Lowers a half to {@code value}, as {@link Math#min} orders them, and returns the element's old value.
     *
     * @since 0.2.0
     */
    public static Half min(DevicePtr<Half> pointer, long index, Half value) {
        return combine(pointer, index, value, Math::min);
    }

    /**
     * Raises a half to {@code value}, as {@link Math#max} orders them, and returns the element's old value.
     *
     * @since 0.2.0
     */
    public static Half max(DevicePtr<Half> pointer, long index, Half value) {
        return combine(pointer, index, value, Math::max);
    }

    /**
     * Adds {@code value} to a 16-bit float, rounds to the nearest, and returns the element's old value.
     *
     * @since 0.2.0
     */
    public static BFloat16 add(DevicePtr<BFloat16> pointer, long index, BFloat16 value) {
        return combine(pointer, index, value, Float::sum);
    }

    /**
     * Lowers a 16-bit float to {@code value}, as {@link Math#min} orders them, and returns the element's old value.
     *
     * @since 0.2.0
     */
    public static BFloat16 min(DevicePtr<BFloat16> pointer, long index, BFloat16 value) {
        return combine(pointer, index, value, Math::min);
    }

    /**
     * Raises a 16-bit float to {@code value}, as {@link Math#max} orders them, and returns the element's old value.
     *
     * @since 0.2.0
     */
    public static BFloat16 max(DevicePtr<BFloat16> pointer, long index, BFloat16 value) {
        return combine(pointer, index, value, Math::max);
    }

    /** Clears the bits of an integer that {@code value} lacks, and returns its old value. */
    public static <T extends Number> T and(DevicePtr<T> pointer, long index, T value) {
        return bitwise(AtomicKind.AND, Pointer.of(pointer), index, value);
    }

    /** Sets the bits of an integer that {@code value} has, and returns its old value. */
    public static <T extends Number> T or(DevicePtr<T> pointer, long index, T value) {
        return bitwise(AtomicKind.OR, Pointer.of(pointer), index, value);
    }

    /** Flips the bits of an integer that {@code value} has, and returns its old value. */
    public static <T extends Number> T xor(DevicePtr<T> pointer, long index, T value) {
        return bitwise(AtomicKind.XOR, Pointer.of(pointer), index, value);
    }

    /** Replaces an element with {@code value}, and returns the element's old value. */
    public static <T extends Number> T exchange(DevicePtr<T> pointer, long index, T value) {
        return update(AtomicKind.EXCHANGE, Pointer.of(pointer), index, value);
    }

    /**
     * Replaces an element with {@code value} if it has the same bits as {@code expected}. So a NaN can match, and
     * {@code -0.0} does not match {@code 0.0}.
     *
     * @return whether the element was replaced
     */
    public static <T extends Number> boolean compareAndSet(DevicePtr<T> pointer, long index, T expected, T value) {
        Pointer<T> target = Pointer.of(pointer);
        Scalar scalar = scalarOf(target);
        long wanted = scalar.toBits(expected);
        if (isNarrow(target)) {
            int next = value.intValue();
            return NarrowAtomics.update(target, index, old -> old == wanted ? next : old) == wanted;
        }
        return swap(target, target.checkedAddress(index), wanted, scalar.toBits(value)) == wanted;
    }

    /** {@return an element, read afresh at each call, so that a loop sees what another thread stores} */
    public static <T extends Number> T load(DevicePtr<T> pointer, long index) {
        Pointer<T> source = Pointer.of(pointer);
        if (isNarrow(source)) return valueOf(source, NarrowAtomics.load(source, index));
        return valueOf(source, Intrinsics.atomicLoad(wordOf(source), source.space(), source.checkedAddress(index)));
    }

    /** Writes an element that other threads may {@link #load} at the same time. */
    public static <T extends Number> void store(DevicePtr<T> pointer, long index, T value) {
        Pointer<T> target = Pointer.of(pointer);
        if (isNarrow(target)) {
            update(AtomicKind.EXCHANGE, target, index, value);
            return;
        }
        Intrinsics.atomicStore(
                wordOf(target),
                target.space(),
                target.checkedAddress(index),
                scalarOf(target).toBits(value));
    }

    /** Orders this thread's earlier memory accesses before its later ones, for the threads of its block. */
    public static void blockFence() {
        Intrinsics.fence(Scope.BLOCK);
    }

    /** Orders this thread's earlier memory accesses before its later ones, for all threads of the device. */
    public static void fence() {
        Intrinsics.fence(Scope.DEVICE);
    }

    /** Orders this thread's earlier memory accesses before its later ones, for the device and the host. */
    public static void systemFence() {
        Intrinsics.fence(Scope.SYSTEM);
    }

    private static <T> T update(AtomicKind kind, Pointer<T> target, long index, T value) {
        Scalar scalar = scalarOf(target);
        if (isNarrow(target)) {
            int bits = (int) scalar.toBits(value);
            return valueOf(target, NarrowAtomics.update(target, index, old -> combine(kind, old, bits)));
        }
        Scalar operand = kind == AtomicKind.ADD ? scalar : wordOf(target);
        return valueOf(
                target,
                Intrinsics.atomic(kind, operand, target.space(), target.checkedAddress(index), scalar.toBits(value)));
    }

    private static int combine(AtomicKind kind, int old, int value) {
        return switch (kind) {
            case ADD -> old + value;
            case MIN -> Math.min(old, value);
            case MAX -> Math.max(old, value);
            case AND -> old & value;
            case OR -> old | value;
            case XOR -> old ^ value;
            default -> value;
        };
    }

    /** A float has over twice the precision of either type, so rounding a sum twice gives what rounding it once would. */
    private static Half combine(DevicePtr<Half> pointer, long index, Half value, BinaryOperator<Float> op) {
        return new Half((short) NarrowAtomics.update(
                Pointer.of(pointer),
                index,
                old -> Half.of(op.apply(new Half((short) old).toFloat(), value.toFloat()))
                        .bits()));
    }

    private static BFloat16 combine(DevicePtr<BFloat16> pointer, long index, BFloat16 value, BinaryOperator<Float> op) {
        return new BFloat16((short) NarrowAtomics.update(
                Pointer.of(pointer),
                index,
                old -> BFloat16.of(op.apply(new BFloat16((short) old).toFloat(), value.toFloat()))
                        .bits()));
    }

    private static <T> T bitwise(AtomicKind kind, Pointer<T> target, long index, T value) {
        if (isFloating(target))
            throw new UnsupportedOperationException("bitwise atomics need byte, short, int or long elements");
        return update(kind, target, index, value);
    }

    /** Hardware has no minimum or maximum of floats that treats NaN and signed zeros as Java does. */
    private static <T> T extreme(AtomicKind kind, Pointer<T> target, long index, T value) {
        if (!isFloating(target)) return update(kind, target, index, value);
        Scalar scalar = scalarOf(target);
        long address = target.checkedAddress(index);
        long operand = scalar.toBits(value);
        long old = normalized(target, Intrinsics.atomicLoad(wordOf(target), target.space(), address));
        while (true) {
            long next = extremeBits(kind, scalar, old, operand);
            long seen = next == old ? old : swap(target, address, old, next);
            if (seen == old) return valueOf(target, old);
            old = seen;
        }
    }

    private static long extremeBits(AtomicKind kind, Scalar scalar, long a, long b) {
        if (scalar == Scalar.FLOAT) {
            float x = Float.intBitsToFloat((int) a);
            float y = Float.intBitsToFloat((int) b);
            return Float.floatToRawIntBits(kind == AtomicKind.MIN ? Math.min(x, y) : Math.max(x, y));
        }
        double x = Double.longBitsToDouble(a);
        double y = Double.longBitsToDouble(b);
        return Double.doubleToRawLongBits(kind == AtomicKind.MIN ? Math.min(x, y) : Math.max(x, y));
    }

    private static long swap(Pointer<?> target, long address, long expected, long bits) {
        return normalized(
                target, Intrinsics.compareAndExchange(wordOf(target), target.space(), address, expected, bits));
    }

    /** Extends raw bits as {@link Scalar#toBits} does, so that the two can be compared. */
    private static long normalized(Pointer<?> pointer, long bits) {
        return wordOf(pointer) == Scalar.INT ? (int) bits : bits;
    }

    @SuppressWarnings("unchecked") // the scalar is that of T
    private static <T> T valueOf(Pointer<T> pointer, long bits) {
        return (T) scalarOf(pointer).fromBits(bits);
    }

    private static boolean isFloating(Pointer<?> pointer) {
        return scalarOf(pointer) == Scalar.FLOAT || scalarOf(pointer) == Scalar.DOUBLE;
    }

    private static boolean isNarrow(Pointer<?> pointer) {
        return pointer.type().bytes() < Integer.BYTES;
    }

    /** The integer type that is as wide as the elements. */
    private static Scalar wordOf(Pointer<?> pointer) {
        Scalar scalar = scalarOf(pointer);
        return scalar == Scalar.INT || scalar == Scalar.FLOAT ? Scalar.INT : Scalar.LONG;
    }

    private static Scalar scalarOf(Pointer<?> pointer) {
        Scalar scalar = pointer.type().scalar();
        if (scalar == null) throw new UnsupportedOperationException("atomics need elements that are numbers");
        return scalar;
    }
}
