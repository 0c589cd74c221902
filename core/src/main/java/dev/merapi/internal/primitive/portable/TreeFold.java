package dev.merapi.internal.primitive.portable;

import dev.merapi.internal.kernel.ElementType;
import dev.merapi.internal.kernel.Intrinsics;
import dev.merapi.internal.kernel.Pointer;
import dev.merapi.internal.kernel.Scalar;
import dev.merapi.internal.primitive.Source;
import dev.merapi.kernel.DeviceBinaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * In device code: folds floats on a processor. One sum after another would wait for each other, and a sum for each lane would change their
 * order. So a strip goes to memory, where each level of a tree combines four neighbours. If the operator commutes, only the
 * first row goes there, and later ones are added onto it. All these loops run on lanes of any number.
 *
 * @param memory has {@link #pitch} elements for each core
 * @param length of a strip
 */
record TreeFold<T>(Pointer<T> memory, long length) implements Folds.Folder<T> {
    /** So few are combined in a plain loop. */
    private static final int FEW = 64;

    /** A row stays in the first cache, and a strip in the second. */
    private static final int ROW = 1 << 12;

    static final int STRIP = 16 * ROW;

    /** Each level starts at a multiple, and so at a cache line. */
    private static final int LEVEL_ALIGNMENT = 16;

    static boolean suits(Passes passes, ElementType<?> type) {
        return passes.tuning().fewThreads() && (type.scalar() == Scalar.FLOAT || type.scalar() == Scalar.DOUBLE);
    }

    static <T> TreeFold<T> of(Passes passes, ElementType<T> type, Passes.Chunks chunks) {
        long length = Math.min(Math.ceilDiv(chunks.length(), FEW) * FEW, STRIP);
        return new TreeFold<>(passes.work().scratch(type, passes.cores(chunks) * pitch(length)), length);
    }

    @Override
    public void run(Passes passes, Passes.Chunks chunks, Passes.Body body) {
        passes.runOnCores(chunks, body);
    }

    private static long pitch(long length) {
        return length + length / 2 + 2 * LEVEL_ALIGNMENT;
    }

    @Override
    public @Nullable T fold(Source<T> in, long begin, long end, DeviceBinaryOperator<T> op) {
        Pointer<T> own = memory.plus(Passes.core() * pitch(length));
        long count = 0;
        for (long row = begin; row < end; row += ROW) {
            long stop = Math.min(end, row + ROW);
            if (count >= ROW && commutes(op, own.getUnchecked(0), own.getUnchecked(1))) stack(in, row, stop, own, op);
            else count += gather(in, row, stop, own.plus(count));
        }
        long level = 0;
        while (count > FEW) {
            long next = (level + count + LEVEL_ALIGNMENT - 1) & -LEVEL_ALIGNMENT;
            count = combine(own.plus(level), count, own.plus(next), op);
            level = next;
        }
        return count == 0 ? null : inTurn(own.plus(level), (int) count, op);
    }

    private static <T> long gather(Source<T> in, long begin, long end, Pointer<T> to) {
        long count = 0;
        for (long i = Passes.bounded(begin); i < Passes.bounded(end); i++) {
            T value = in.get(i);
            if (value != null) to.setUnchecked(count++, value);
            Intrinsics.independent();
        }
        return count;
    }

    /** A constant. It tries the operator on the two neighbours that the tree would start with. */
    private static <T> boolean commutes(DeviceBinaryOperator<T> op, T first, T second) {
        return Intrinsics.isSymmetric(op.apply(first, second), first, second);
    }

    private static <T> void stack(Source<T> in, long begin, long end, Pointer<T> onto, DeviceBinaryOperator<T> op) {
        for (long i = Passes.bounded(begin); i < Passes.bounded(end); i++) {
            T value = in.get(i);
            if (value != null) onto.setUnchecked(i - begin, op.apply(onto.getUnchecked(i - begin), value));
            Intrinsics.independent();
        }
    }

    /** Gives the length of the next level. Its last element may stand for fewer than four. */
    private static <T> long combine(Pointer<T> from, long count, Pointer<T> to, DeviceBinaryOperator<T> op) {
        long fours = count >> 2;
        for (long i = 0; i < Passes.bounded(fours); i++) {
            to.setUnchecked(i, inTurn(from.plus(4 * i), 4, op));
            Intrinsics.independent();
        }
        if ((count & 3) != 0) to.setUnchecked(fours, inTurn(from.plus(4 * fours), (int) count & 3, op));
        return (count + 3) >> 2;
    }

    private static <T> T inTurn(Pointer<T> values, int count, DeviceBinaryOperator<T> op) {
        T total = values.getUnchecked(0);
        for (int i = 1; i < count; i++) total = op.apply(total, values.getUnchecked(i));
        return total;
    }
}
