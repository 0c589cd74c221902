package dev.merapi.internal.primitive.portable;

import dev.merapi.internal.kernel.ElementType;
import dev.merapi.internal.kernel.Pointer;
import dev.merapi.internal.primitive.Pair;
import dev.merapi.internal.primitive.Sink;
import dev.merapi.internal.primitive.Source;
import dev.merapi.internal.primitive.Stages;
import dev.merapi.internal.primitive.Storage;
import dev.merapi.kernel.DeviceFunction;
import java.lang.foreign.MemorySegment;
import java.util.Objects;

/**
 * The radix sort of a processor. Passes over memory cost far more than passes in a core's cache, so all cores split the
 * data by its highest varying bits until the buckets fit that cache, and then each sorts whole buckets.
 */
@SuppressWarnings("serial") // lambdas are serializable only so that the compiler can find their code
final class BucketSort<T> {
    private static final ElementType<Pair<Long, Long>> TWO_LONGS = Pair.typeOf(ElementType.LONG, ElementType.LONG);

    private static final int SAMPLE = 256;

    private final Passes passes;
    private final Storage<T> data;
    private final Storage<T> twin;
    private final DeviceFunction<T, Long> key;
    private final long keyMask;
    private final long largestBucket;

    private BucketSort(Passes passes, Storage<T> data, long count, DeviceFunction<T, Long> key, int keyBytes) {
        this.passes = passes;
        this.data = data;
        this.twin = data.twin(passes.work(), count);
        this.key = key;
        this.keyMask = -1L >>> (Long.SIZE - keyBytes * Byte.SIZE);
        this.largestBucket = passes.tuning().bucketBytes() / data.type().bytes();
    }

    static <T> void sort(Passes passes, Storage<T> data, long count, DeviceFunction<T, Long> key, int keyBytes) {
        BucketSort<T> sort = new BucketSort<>(passes, data, count, key, keyBytes);
        if (count <= sort.largestBucket) {
            Bucket<T> all = sort.bucketsIn(true);
            passes.forEach(1, _ -> all.sort(0, count));
        } else {
            sort.split(new Distribution<>(passes, data.type(), key, count), true, 0, count, sort.keyMask);
        }
    }

    private Storage<T> storage(boolean isData) {
        return isData ? data : twin;
    }

    private Bucket<T> bucketsIn(boolean inData) {
        return new Bucket<>(storage(inData), storage(!inData), data, inData, key, keyMask);
    }

    /** Sorts elements that lie in the data or else its twin into {@link #data}. Their keys differ only within {@code open}. */
    private void split(Distribution<T> distribution, boolean inData, long start, long count, long open) {
        Storage<T> home = storage(inData);
        long varying = open == 0 ? 0 : bitsThatMayVary(home, start, count, open);
        if (varying == 0) {
            Sink<T> out = Passes.unchecked(data);
            if (!inData) passes.forEach(count, i -> out.put(start + i, home.at(start + i)));
            return;
        }
        int shift = Math.max(0, Long.SIZE - Long.numberOfLeadingZeros(varying) - Byte.SIZE);
        Pointer<Long> ends = distribution.run(home, storage(!inData), start, count, shift);
        Bucket<T> buckets = bucketsIn(!inData);
        long largest = largestBucket;
        passes.run(new Passes.Chunks(Distribution.DIGITS, 1), (digit, _, _) -> {
            long begin = digit == 0 ? start : ends.get(digit - 1);
            long end = Math.min(ends.get(digit), start + count);
            if (begin < end && end - begin <= largest) buckets.sort(begin, end);
        });
        long[] bounds = new long[Distribution.DIGITS];
        ends.region().read(ends.address(), MemorySegment.ofArray(bounds));
        long begin = start;
        for (long bound : bounds) {
            // Only a key that changes between two calls can put a bound out of range.
            long end = Math.clamp(bound, begin, start + count);
            if (end - begin > largest) split(distribution, !inData, begin, end - begin, varying & ((1L << shift) - 1));
            begin = end;
        }
    }

    /** Only the highest counts, so if the first few keys differ in the highest open bit, the rest need not be read. */
    private long bitsThatMayVary(Source<T> in, long start, long count, long open) {
        long early = varyingBits(in, start, Math.min(count, SAMPLE));
        return (early & Long.highestOneBit(open)) != 0 ? open : open & varyingBits(in, start, count);
    }

    /** The bits that some keys have and others lack. */
    private long varyingBits(Source<T> in, long start, long count) {
        Source<Long> keys = Stages.mapped(i -> in.get(start + i), key);
        Pair<Long, Long> anyAndAll = Objects.requireNonNull(Folds.reduce(
                passes,
                Stages.mapped(keys, bits -> new Pair<>(bits, bits)),
                count,
                TWO_LONGS,
                null,
                (a, b) -> new Pair<>(a.key() | b.key(), a.value() & b.value())));
        return anyAndAll.key() ^ anyAndAll.value();
    }
}
