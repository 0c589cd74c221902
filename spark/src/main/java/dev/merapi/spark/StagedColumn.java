package dev.merapi.spark;

import dev.merapi.algorithm.DeviceVector;
import dev.merapi.error.ComputeException;
import dev.merapi.error.ErrorCode;
import dev.merapi.runtime.CommandQueue;
import dev.merapi.runtime.MemoryKind;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodType;
import java.lang.invoke.VarHandle;
import java.util.Map;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.jspecify.annotations.Nullable;

/** One column of a batch, gathered off the heap as the rows arrive. */
final class StagedColumn {
    private static final int FIRST_CAPACITY = 4096;
    private static final Map<DataType, ValueLayout> LAYOUTS = Map.of(
            DataTypes.BooleanType, ValueLayout.JAVA_BOOLEAN,
            DataTypes.ByteType, ValueLayout.JAVA_BYTE,
            DataTypes.ShortType, ValueLayout.JAVA_SHORT,
            DataTypes.IntegerType, ValueLayout.JAVA_INT,
            DataTypes.LongType, ValueLayout.JAVA_LONG,
            DataTypes.FloatType, ValueLayout.JAVA_FLOAT,
            DataTypes.DoubleType, ValueLayout.JAVA_DOUBLE);

    private final StructField field;
    private final ValueLayout layout;
    private final Arena arena;
    private final int mostRows;
    private final VarHandle element;
    private MemorySegment values = MemorySegment.NULL;

    StagedColumn(StructField field, Arena arena, int mostRows) {
        this.field = field;
        this.layout = layoutOf(field);
        this.arena = arena;
        this.mostRows = mostRows;
        this.element = layout.varHandle();
    }

    static ValueLayout layoutOf(StructField field) {
        ValueLayout layout = LAYOUTS.get(field.dataType());
        if (layout == null)
            throw refusal(
                    field, "only integers, FLOAT, DOUBLE and BOOLEAN can go to a device; cast it or leave it out");
        return layout;
    }

    /** Rows come in order. The memory doubles, so that a generous batch size costs a small partition nothing. */
    void set(int row, @Nullable Object value) {
        if (value == null) {
            throw new ComputeException(
                    ErrorCode.INVALID_VALUE,
                    "column '" + field.name() + "' has a null; use na().drop() or na().fill() first");
        }
        long offset = row * layout.byteSize();
        if (offset == values.byteSize())
            values = arena.allocate(layout, Math.min(mostRows, Math.max(FIRST_CAPACITY, 2L * row)))
                    .copyFrom(values);
        element.set(values, offset, value);
    }

    void requireType(Class<?> type) {
        if (MethodType.methodType(type).unwrap().returnType() != layout.carrier()) {
            throw refusal(field, "its elements are " + layout.carrier() + ", not " + type.getSimpleName());
        }
    }

    DeviceVector<?> upload(CommandQueue queue, int rows) {
        DeviceVector<?> vector = DeviceVector.allocate(queue, layout.carrier(), rows, MemoryKind.DEVICE);
        try {
            vector.copyFrom(values.asSlice(0, rows * layout.byteSize()));
            return vector;
        } catch (RuntimeException e) {
            vector.close();
            throw e;
        }
    }

    private static ComputeException refusal(StructField field, String reason) {
        return new ComputeException(
                ErrorCode.UNSUPPORTED_TYPE,
                "column '" + field.name() + "' has the Spark type "
                        + field.dataType().sql() + ": " + reason);
    }
}
