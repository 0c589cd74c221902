package dev.merapi.internal.primitive.hash;

import dev.merapi.internal.compile.Anatomies;
import dev.merapi.internal.kernel.AtomicKind;
import dev.merapi.internal.kernel.ElementType;
import dev.merapi.internal.kernel.Leaves;
import dev.merapi.internal.kernel.Pointer;
import dev.merapi.internal.kernel.Scalar;
import dev.merapi.internal.kernel.Space;
import dev.merapi.kernel.DeviceBinaryOperator;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A table's merge, with the way in which several threads can do it at once.
 *
 * @param atomics null if the values go into {@linkplain BoxedCells boxes}
 * @param state the word that names a slot's box
 */
record Merge<V>(ElementType<V> type, DeviceBinaryOperator<V> op, AtomicCells.@Nullable Kinds<V> atomics, Scalar state) {
    static <V> Merge<V> of(ElementType<V> type, DeviceBinaryOperator<V> op, Scalar widest, long mostSlots) {
        List<AtomicKind> kinds = Anatomies.of(type, op).atomics();
        boolean atomic = kinds != null && type.alignment() <= widest.bytes();
        return new Merge<>(
                type,
                op,
                atomic ? new AtomicCells.Kinds<>(new Leaves<>(type), Objects.requireNonNull(kinds)) : null,
                mostSlots <= HashTuning.NARROW_BOXES ? Scalar.INT : widest);
    }

    boolean isBoxed() {
        return atomics == null;
    }

    /** The boxes that a table needs, for so many threads. */
    long boxesFor(long capacity, long threads) {
        return isBoxed() ? capacity + 1 + threads : 0;
    }

    /** In a kernel: the cells of contended slots, for the thread of a number. */
    Cells<V> cells(Slots slots, Pointer<V> boxes, long thread) {
        if (atomics != null) return new AtomicCells<>(slots, atomics);
        return new BoxedCells<>(slots, boxes, boxes.space() == Space.SHARED ? Scalar.INT : state, op, thread);
    }
}
