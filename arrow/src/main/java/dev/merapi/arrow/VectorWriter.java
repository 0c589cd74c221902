package dev.merapi.arrow;

import static java.lang.foreign.ValueLayout.JAVA_INT;

import dev.merapi.algorithm.DeviceRange;
import dev.merapi.algorithm.DeviceVector;
import dev.merapi.error.ComputeException;
import dev.merapi.error.ErrorCode;
import dev.merapi.internal.table.ColumnType;
import dev.merapi.internal.table.ColumnValues;
import dev.merapi.internal.table.ColumnValues.Views;
import dev.merapi.internal.table.TableColumn;
import dev.merapi.internal.table.download.ColumnRange;
import dev.merapi.internal.table.download.Encodings;
import dev.merapi.internal.table.download.TextEncoding;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.ipc.message.ArrowFieldNode;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;

/** The new buffers of one Arrow vector, filled from a device. The vector changes only once all are ready. */
final class VectorWriter implements AutoCloseable {
    private final FieldVector target;
    private final ColumnRange source;
    private final int rows;
    private final List<ArrowBuf> buffers = new ArrayList<>();
    private long nulls;

    private VectorWriter(FieldVector target, ColumnRange source) {
        this.target = target;
        this.source = source;
        this.rows = rowCount(source.values().size());
    }

    static int rowCount(long rows) {
        if (rows <= Integer.MAX_VALUE) return (int) rows;
        throw new ComputeException(ErrorCode.INVALID_SIZE, rows + " rows are more than an Arrow vector holds");
    }

    /** Fills each vector from its column, or changes none. */
    static void write(List<ColumnRange> columns, List<FieldVector> vectors) {
        List<VectorWriter> writers = new ArrayList<>();
        try {
            for (int i = 0; i < columns.size(); i++) {
                writers.add(new VectorWriter(vectors.get(i), columns.get(i)));
                writers.getLast().fill();
            }
            writers.forEach(VectorWriter::handOver);
        } finally {
            writers.forEach(VectorWriter::close);
        }
    }

    @SuppressWarnings("unchecked") // a column of booleans takes only booleans
    private void fill() {
        Field field = target.getField();
        ColumnType type = field.getDictionary() == null
                ? ArrowTypes.toColumn(field.getType())
                : new ColumnType.Other("codes of a dictionary");
        TableColumn column = new TableColumn(field.getName(), type);
        if (!field.isNullable()) source.requireNoNulls(column);
        nulls = source.valid().filter(valid -> !valid).count();
        addBitmap(source.valid());
        switch (type) {
            case ColumnType.Text _ -> addText(column);
            case ColumnType.Bool _ -> addBitmap((DeviceRange<Boolean>) Encodings.plain(source, column));
            default -> Encodings.plain(source, column).copyTo(add((long) rows * type.bytes()));
        }
    }

    private void addBitmap(DeviceRange<Boolean> flags) {
        try (DeviceVector<Boolean> stored = flags.toVector()) {
            Bitmaps.pack(stored, add(Bitmaps.bytesFor(rows)));
        }
    }

    private void addText(TableColumn column) {
        ArrowType type = target.getField().getType();
        int offsetBytes = type instanceof ArrowType.LargeUtf8 ? Long.BYTES : Integer.BYTES;
        TextEncoding.copy(source, column, bytes -> {
            if (offsetBytes == Integer.BYTES && bytes > Integer.MAX_VALUE) {
                throw new ComputeException(
                        ErrorCode.INVALID_SIZE,
                        "column '" + column.name() + "' has " + bytes + " bytes of text, which only LargeUtf8 holds");
            }
            return new ColumnValues.Offsets(add((rows + 1L) * offsetBytes), offsetBytes, add(bytes));
        });
        if (type instanceof ArrowType.Utf8View) replaceOffsetsByViews();
    }

    private void replaceOffsetsByViews() {
        MemorySegment offsets = VectorBatches.segment(buffers.get(1));
        List<MemorySegment> data = List.of(VectorBatches.segment(buffers.get(2)));
        Views views = new Views(add((long) rows * Views.BYTES).fill((byte) 0), data);
        for (long row = 0; row < rows; row++) {
            int start = offsets.getAtIndex(JAVA_INT, row);
            views.set(row, start, offsets.getAtIndex(JAVA_INT, row + 1) - start);
        }
        buffers.set(1, buffers.removeLast()).close();
    }

    private MemorySegment add(long bytes) {
        ArrowBuf buffer = target.getAllocator().buffer(bytes);
        buffers.add(buffer.writerIndex(bytes));
        return VectorBatches.segment(buffer).asSlice(0, bytes);
    }

    private void handOver() {
        target.clear();
        target.loadFieldBuffers(new ArrowFieldNode(rows, nulls), buffers);
    }

    @Override
    public void close() {
        buffers.forEach(ArrowBuf::close);
    }
}
