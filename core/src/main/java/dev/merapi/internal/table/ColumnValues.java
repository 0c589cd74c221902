package dev.merapi.internal.table;

import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;

import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Objects;

/**
 * How a batch's values lie in memory. The batches of one column may differ in this. A read for which a buffer is too
 * short throws {@link IndexOutOfBoundsException}.
 */
public sealed interface ColumnValues {
    /** Little-endian values of the type's width. */
    record Plain(MemorySegment data) implements ColumnValues {}

    /** Booleans, eight to a byte, the lowest bit first. */
    record Bits(MemorySegment bits) implements ColumnValues {}

    /** Each row names an entry of a dictionary, which has the column's type and may hold nulls. */
    record Coded(MemorySegment codes, ColumnType.Whole codeType, ColumnBatch dictionary) implements ColumnValues {
        long entry(long row) {
            long code = Unaligned.get(codes, codeType.bytes(), row);
            if (!codeType.signed()) code &= -1L >>> (Long.SIZE - codeType.bytes() * Byte.SIZE);
            return Objects.checkIndex(code, dictionary.rows());
        }
    }

    /** A run of bytes for each row: text, or the big-endian unscaled value of a decimal. */
    sealed interface Runs extends ColumnValues {
        MemorySegment buffer(long row);

        long start(long row);

        long length(long row);
    }

    /** A row's bytes end where the next row's start. An offset has 4 or 8 bytes. */
    record Offsets(MemorySegment offsets, int offsetBytes, MemorySegment data) implements Runs {
        @Override
        public MemorySegment buffer(long row) {
            return data;
        }

        @Override
        public long start(long row) {
            return Unaligned.get(offsets, offsetBytes, row);
        }

        @Override
        public long length(long row) {
            return start(row + 1) - start(row);
        }
    }

    /** Arrow's views, of four ints: a length, and then up to 12 bytes, or else a prefix, a buffer's number and an offset. */
    record Views(MemorySegment views, List<MemorySegment> buffers) implements Runs {
        public static final int BYTES = 4 * Integer.BYTES;

        private static final int INLINE_BYTES = 12;

        /** Makes a view of zeros stand for some bytes of the first buffer. */
        public void set(long row, int start, int length) {
            boolean inline = length <= INLINE_BYTES;
            views.setAtIndex(JAVA_INT_UNALIGNED, 4 * row, length);
            MemorySegment.copy(
                    buffers.getFirst(), start, views, row * BYTES + Integer.BYTES, inline ? length : Integer.BYTES);
            if (!inline) views.setAtIndex(JAVA_INT_UNALIGNED, 4 * row + 3, start);
        }

        @Override
        public MemorySegment buffer(long row) {
            return length(row) <= INLINE_BYTES ? views : buffers.get(field(row, 2));
        }

        @Override
        public long start(long row) {
            return length(row) <= INLINE_BYTES ? (4 * row + 1) * Integer.BYTES : field(row, 3);
        }

        @Override
        public long length(long row) {
            return field(row, 0);
        }

        private int field(long row, int index) {
            return views.getAtIndex(JAVA_INT_UNALIGNED, 4 * row + index);
        }
    }
}
