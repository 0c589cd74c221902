package dev.merapi.internal.primitive.portable;

import dev.merapi.internal.kernel.ElementType;
import dev.merapi.internal.kernel.Pointer;
import dev.merapi.internal.primitive.Storage;
import dev.merapi.internal.primitive.portable.Passes.Chunks;
import dev.merapi.kernel.DeviceFunction;

/** A radix sort from the lowest byte up. A pass counts each chunk's digits, scans the counts, and moves the elements. */
@SuppressWarnings("serial") // lambdas are serializable only so that the compiler can find their code
final class DigitSort {
    private static final int DIGITS = 256;

    private DigitSort() {}

    static <T> void sort(Passes passes, Storage<T> data, long count, DeviceFunction<T, Long> key, int keyBytes) {
        Chunks chunks = passes.atLeast(
                count, passes.tuning().sortChunkBytes() / data.type().bytes());
        Pointer<Long> places = passes.work().scratch(ElementType.LONG, chunks.count() * DIGITS);
        Storage<T> from = data;
        Storage<T> to = data.twin(passes.work(), count);
        for (int digit = 0; digit < keyBytes; digit++) {
            distribute(passes, chunks, from, to, places, key, digit * Byte.SIZE);
            Storage<T> filled = to;
            to = from;
            from = filled;
        }
        if (keyBytes % 2 != 0) new PortablePrimitives(passes).transform(from, count, data);
    }

    private static <T> void distribute(
            Passes passes,
            Chunks chunks,
            Storage<T> from,
            Storage<T> to,
            Pointer<Long> places,
            DeviceFunction<T, Long> key,
            int shift) {
        passes.run(chunks, (chunk, begin, end) -> {
            Pointer<Long> own = places.plus(chunk * DIGITS);
            for (int digit = 0; digit < DIGITS; digit++) own.setUnchecked(digit, 0L);
            for (long i = begin; i < end; i++) {
                int digit = digitOf(key.apply(from.at(i)), shift);
                own.setUnchecked(digit, own.getUnchecked(digit) + 1);
            }
        });
        // A chunk's counters lie together, so that cores share no cache line; the scan takes them digit by digit.
        long rows = chunks.count();
        Folds.scan(
                passes,
                i -> places.get(i % rows * DIGITS + i / rows),
                rows * DIGITS,
                ElementType.LONG,
                0L,
                Long::sum,
                (i, place) -> places.set(i % rows * DIGITS + i / rows, place));
        passes.run(chunks, (chunk, begin, end) -> {
            Pointer<Long> own = places.plus(chunk * DIGITS);
            for (long i = begin; i < end; i++) {
                T value = from.at(i);
                int digit = digitOf(key.apply(value), shift);
                long place = own.getUnchecked(digit);
                own.setUnchecked(digit, place + 1);
                to.put(place, value);
            }
        });
    }

    private static int digitOf(long key, int shift) {
        return (int) (key >>> shift) & (DIGITS - 1);
    }
}
