package dev.merapi.internal.algorithm;

import dev.merapi.algorithm.DeviceVector;
import dev.merapi.error.ComputeException;
import dev.merapi.error.ErrorCode;
import dev.merapi.internal.kernel.ElementType;
import dev.merapi.internal.kernel.Pointer;
import dev.merapi.internal.kernel.Scalar;
import dev.merapi.internal.runtime.Memory;
import dev.merapi.runtime.CommandQueue;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntFunction;

/** Copies between ranges and the host's arrays, lists and segments. */
public final class Transfers {
    /** The JDK's own soft limit. */
    private static final int MAX_ARRAY_LENGTH = Integer.MAX_VALUE - 8;

    /** A list crosses in pieces of this size, so its elements are never all held twice. */
    private static final int PIECE_BYTES = 4 << 20;

    private Transfers() {}

    public static <T> DeviceVector<T> upload(CommandQueue queue, Class<T> javaClass, MemorySegment elements) {
        ElementType<T> type = ElementType.of(javaClass);
        return Results.filled(queue, type, elements.byteSize() / type.bytes(), target -> target.copyFrom(elements));
    }

    public static <T> DeviceVector<T> upload(CommandQueue queue, Class<T> javaClass, List<? extends T> elements) {
        return Results.filled(queue, ElementType.of(javaClass), elements.size(), target -> target.copyFrom(elements));
    }

    static void upload(MemorySegment source, Span<?> target) {
        Pointer<?> pointer = target.pointer();
        requireSameBytes(source, pointer.type(), pointer.length());
        target.queue().copy(source, pointer);
    }

    static <T> void upload(List<? extends T> source, Span<T> target) {
        Pointer<T> pointer = target.pointer();
        Memory.requireOpen(pointer);
        long size = Sizes.same(source.size(), pointer.length());
        ElementType<T> type = pointer.type();
        MemorySegment piece = pieceFor(type, size);
        Iterator<? extends T> elements = source.iterator();
        for (long done = 0; done < size; ) {
            long count = Math.min(size - done, piece.byteSize() / type.bytes());
            for (long i = 0; i < count; i++) type.write(piece, i * type.bytes(), elements.next());
            target.queue().copy(piece.asSlice(0, count * type.bytes()), pointer.plus(done));
            done += count;
        }
    }

    static <T> void download(LazyRange<T> range, MemorySegment target) {
        requireSameBytes(target, range.type(), range.size());
        stored(range, pointer -> {
            range.queue().copy(pointer, target);
            return target;
        });
    }

    static <T, A> A toArray(
            LazyStream<T> stream, Scalar scalar, IntFunction<A> newArray, Function<A, MemorySegment> asSegment) {
        ElementType<T> type = stream.type();
        if (type.scalar() != scalar) {
            throw new ComputeException(
                    ErrorCode.UNSUPPORTED_TYPE,
                    "elements of type " + type + " do not go into an array of " + scalar.primitive()
                            + "; convert them with map first");
        }
        if (stream instanceof LazyRange<T> range) arrayLength(range.size());
        return stored(stream, pointer -> {
            A array = newArray.apply(arrayLength(pointer.length()));
            stream.queue().copy(pointer, asSegment.apply(array));
            return array;
        });
    }

    static <T> List<T> toList(LazyStream<T> stream) {
        if (stream instanceof LazyRange<T> range) arrayLength(range.size());
        return stored(stream, pointer -> {
            int size = arrayLength(pointer.length());
            ElementType<T> type = pointer.type();
            MemorySegment piece = pieceFor(type, size);
            List<T> list = new ArrayList<>(size);
            do {
                long count = Math.min(size - list.size(), piece.byteSize() / type.bytes());
                stream.queue().copy(pointer.plus(list.size()), piece.asSlice(0, count * type.bytes()));
                for (long i = 0; i < count; i++) list.add(type.read(piece, i * type.bytes()));
            } while (list.size() < size);
            return Collections.unmodifiableList(list);
        });
    }

    /** A segment cannot view an array of booleans. */
    public static MemorySegment bytesOf(boolean[] flags) {
        byte[] bytes = new byte[flags.length];
        for (int i = 0; i < bytes.length; i++) bytes[i] = (byte) (flags[i] ? 1 : 0);
        return MemorySegment.ofArray(bytes);
    }

    static boolean[] booleansOf(byte[] bytes) {
        boolean[] flags = new boolean[bytes.length];
        for (int i = 0; i < flags.length; i++) flags[i] = bytes[i] != 0;
        return flags;
    }

    /** Applies a function to the elements in memory: their own if they have some, else a copy. */
    private static <T, R> R stored(LazyStream<T> stream, Function<Pointer<T>, R> reader) {
        if (stream instanceof Span<T> span) return reader.apply(span.pointer());
        try (DeviceVector<T> copy = stream.toVector()) {
            return reader.apply(Pointer.of(copy.pointer()));
        }
    }

    private static MemorySegment pieceFor(ElementType<?> type, long size) {
        return MemorySegment.ofArray(new byte[(int) Math.min(size * type.bytes(), PIECE_BYTES)]);
    }

    private static int arrayLength(long size) {
        if (size > MAX_ARRAY_LENGTH)
            throw Sizes.invalid(
                    size + " elements do not fit an array or a list; copy slices of them, or copy to a MemorySegment");
        return (int) size;
    }

    private static void requireSameBytes(MemorySegment segment, ElementType<?> type, long size) {
        if (segment.byteSize() % type.bytes() != 0 || segment.byteSize() / type.bytes() != size) {
            throw Sizes.invalid("the segment has " + segment.byteSize() + " bytes, and the range has " + size
                    + " elements of " + type.bytes());
        }
    }
}
