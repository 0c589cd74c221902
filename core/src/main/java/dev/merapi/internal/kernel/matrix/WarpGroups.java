package dev.merapi.internal.kernel.matrix;

import dev.merapi.internal.kernel.Bank;
import dev.merapi.internal.kernel.Coordinate;
import dev.merapi.internal.kernel.Intrinsics;
import dev.merapi.internal.kernel.Specialized;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;

/**
 * The intrinsics of Hopper's products, which groups of four warps make from shared memory while a copy engine fills it.
 * The simulator does each at once.
 *
 * <p>A <em>signal</em> is 8 bytes of shared memory. Its phase ends when so many threads have arrived, and so many bytes, as
 * it expects.
 */
public final class WarpGroups {
    public static final int THREADS = 128;

    /** The rows of one group's product. */
    public static final int ROWS = 64;

    /** A group's product over one line of each factor's {@link Panels}. */
    public record Step(Factor factor, int columns, boolean leftAcross, boolean rightAcross) implements Specialized {}

    /** What one copy moves: so many lines of {@link Panels#LINE_BYTES}. */
    public record Box(int elementBytes, int lines) implements Specialized {}

    /**
     * Sheets of lines in global memory, for the copy engine. The launch describes it to the driver, so it must be captured.
     * The address and the strides are multiples of 16, and the sizes are ints.
     */
    public record Stack(long length, long lines, long lineBytes, long sheets, long sheetBytes) {}

    private WarpGroups() {}

    /** A constant in compiled code. The other methods are only for where it holds. */
    public static boolean present() {
        return Intrinsics.warpSize() == TensorCores.LANES;
    }

    /** Prepares a signal. A {@link #publish} and a barrier must follow. */
    public static void prepare(long signal, int arrivals) {
        SimulatedSignals.prepare(signal, arrivals);
    }

    public static void arrive(long signal) {
        SimulatedSignals.change(signal, 1, 0);
    }

    /** Arrives, and announces bytes that copies will bring. */
    public static void expect(long signal, int bytes) {
        SimulatedSignals.change(signal, 1, bytes);
    }

    /** Waits until the lowest bit of the phase's number differs from {@code parity}. No fault ends the wait. */
    public static void await(long signal, int parity) {
        SimulatedSignals.await(signal, parity);
    }

    /** Lets the copy engine and the tensor cores see this thread's writes to shared memory. */
    public static void publish() {}

    /** Starts to copy a box to {@link Panels}, with zeros for what lies outside the stack at {@code base}. */
    public static void copy(Box box, long base, Stack stack, long target, long signal, int first, int line, int sheet) {
        if (((base | stack.lineBytes | stack.sheetBytes) & 15) != 0 || target % Panels.ALIGNMENT != 0)
            throw new IllegalArgumentException("a box is not aligned");
        MemorySegment memory = Intrinsics.current().memory();
        for (int i = 0; i < box.lines; i++) {
            long start = base + sheet * stack.sheetBytes + (line + i) * stack.lineBytes;
            for (int place = 0; place < Panels.LINE_BYTES; place++) {
                long within = (long) first * box.elementBytes + place;
                boolean inside =
                        sheet < stack.sheets && line + i < stack.lines && within < stack.length * box.elementBytes;
                memory.set(
                        ValueLayout.JAVA_BYTE,
                        target + Panels.offset(i, place),
                        inside ? memory.get(ValueLayout.JAVA_BYTE, start + within) : 0);
            }
        }
        SimulatedSignals.change(signal, 0, -box.lines * Panels.LINE_BYTES);
    }

    /**
     * Starts to add a product in place, so the old sums are gone. Until {@link #awaitProducts} has seen it end, only the next product may take the result.
     *
     * @param sums for each 8 columns, this warp's 16 rows as {@link TensorCores#multiply} has them
     */
    public static <A> Bank<A> multiply(Step step, long left, long right, Bank<A> sums) {
        MemorySegment memory = Intrinsics.current().memory();
        int thread = Intrinsics.coordinate(Coordinate.THREAD_INDEX, 0) % THREADS;
        int bytes = step.factor.bytes();
        return Bank.of(sums.size(), i -> {
            int row = thread / 32 * 16 + thread % 32 / 4 + i / 2 % 2 * 8;
            int column = i / 4 * 8 + thread % 4 * 2 + i % 2;
            A sum = sums.get(i);
            for (int k = 0; k < Panels.LINE_BYTES / bytes; k++) {
                sum = step.factor.dotOfOne(
                        bitsAt(memory, left + Panels.offset(row, k, bytes, step.leftAcross), bytes),
                        bitsAt(memory, right + Panels.offset(column, k, bytes, step.rightAcross), bytes),
                        sum);
            }
            return sum;
        });
    }

    private static int bitsAt(MemorySegment memory, long address, int bytes) {
        return bytes == Byte.BYTES
                ? memory.get(ValueLayout.JAVA_BYTE, address)
                : memory.get(ValueLayout.JAVA_SHORT, address);
    }

    /** Waits until no more than a constant number of the warp's products are under way. */
    public static void awaitProducts(int pending) {
        Intrinsics.warpBarrier();
    }
}
