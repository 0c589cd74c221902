package dev.merapi.spark;

import static java.lang.foreign.ValueLayout.JAVA_BOOLEAN;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import dev.merapi.internal.table.ColumnType;
import dev.merapi.internal.table.ColumnValues;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.execution.vectorized.OffHeapColumnVector;
import org.apache.spark.sql.execution.vectorized.WritableColumnVector;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.unsafe.Platform;

/** Values of up to 8 bytes. That of a null row is unspecified. */
final class FixedColumn extends StagedColumn {
    private final ColumnType type;
    private final int width;
    private MemorySegment values = MemorySegment.NULL;

    FixedColumn(ColumnType type, Arena arena) {
        super(arena);
        this.type = type;
        this.width = type.bytes();
    }

    /** A packed row has a word for each field, with the value in its low bytes. */
    @Override
    void put(int place, UnsafeRow row, int ordinal) {
        values = atLeast(values, (place + 1L) * width);
        if (row.isNullAt(ordinal)) markNull(place);
        else set(place, row.getLong(ordinal));
    }

    @Override
    void put(int place, ColumnVector vector, Selection rows) {
        int count = rows.count();
        values = atLeast(values, ((long) place + count) * width);
        boolean hasNull = vector.hasNull();
        boolean isOneRun = !hasNull && rows.span() == count;
        // A vector may throw for the value of a null, so only the runs between those are read.
        for (int i = 0, end; i < count; i = end) {
            int first = rows.row(i);
            end = isOneRun ? count : i + 1;
            if (hasNull && vector.isNullAt(first)) {
                markNull(place + i);
                continue;
            }
            while (end < count && rows.row(end) - first == end - i && !(hasNull && vector.isNullAt(rows.row(end))))
                end++;
            copy(place + i, vector, first, end - i);
        }
    }

    /** Each type has a loop of its own, as a choice for each value takes longer than the copy. Spark's bulk getters allocate. */
    private void copy(long place, ColumnVector vector, int from, int count) {
        MemorySegment to = values;
        if (vector instanceof OffHeapColumnVector offHeap && !offHeap.hasDictionary()) {
            long source = offHeap.valuesNativeAddress() + (long) from * width;
            MemorySegment target = to.asSlice(place * width, (long) count * width);
            Platform.copyMemory(null, source, null, target.address(), target.byteSize());
        } else if (type instanceof ColumnType.Scaled decimal && !(vector instanceof WritableColumnVector)) {
            // Only Spark's own vectors are known to hold a short decimal as an integer.
            for (int i = 0; i < count; i++)
                set(
                        place + i,
                        vector.getDecimal(from + i, decimal.precision(), decimal.scale())
                                .toUnscaledLong());
        } else if (type instanceof ColumnType.Bool) {
            for (int i = 0; i < count; i++) to.setAtIndex(JAVA_BOOLEAN, place + i, vector.getBoolean(from + i));
        } else if (type instanceof ColumnType.Real && width == Float.BYTES) {
            for (int i = 0; i < count; i++) to.setAtIndex(JAVA_FLOAT, place + i, vector.getFloat(from + i));
        } else if (type instanceof ColumnType.Real) {
            for (int i = 0; i < count; i++) to.setAtIndex(JAVA_DOUBLE, place + i, vector.getDouble(from + i));
        } else if (width == Long.BYTES) {
            for (int i = 0; i < count; i++) to.setAtIndex(JAVA_LONG, place + i, vector.getLong(from + i));
        } else if (width == Integer.BYTES) {
            for (int i = 0; i < count; i++) to.setAtIndex(JAVA_INT, place + i, vector.getInt(from + i));
        } else {
            for (int i = 0; i < count; i++)
                set(place + i, width == 1 ? vector.getByte(from + i) : vector.getShort(from + i));
        }
    }

    private void set(long place, long bits) {
        switch (width) {
            case 1 -> values.set(JAVA_BYTE, place, (byte) bits);
            case 2 -> values.setAtIndex(JAVA_SHORT, place, (short) bits);
            case 4 -> values.setAtIndex(JAVA_INT, place, (int) bits);
            default -> values.setAtIndex(JAVA_LONG, place, bits);
        }
    }

    @Override
    ColumnValues values() {
        return new ColumnValues.Plain(values);
    }
}
