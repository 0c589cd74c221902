package dev.merapi.internal.primitive.portable;

import dev.merapi.internal.kernel.ElementType;
import dev.merapi.internal.kernel.Pointer;
import dev.merapi.internal.primitive.Sink;
import dev.merapi.internal.primitive.Source;
import dev.merapi.internal.primitive.Stored;
import dev.merapi.internal.primitive.portable.Passes.Chunks;
import dev.merapi.internal.runtime.operation.Workspace;
import dev.merapi.kernel.DeviceBinaryOperator;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/** Reduce and scan: fold each chunk, then do the same to the chunks' totals. */
@SuppressWarnings("serial") // lambdas are serializable only so that the compiler can find their code
final class Folds {
    private static final ElementType<Boolean> FLAG = ElementType.of(boolean.class);

    private Folds() {}

    static <T> @Nullable T reduce(
            Passes passes,
            Source<T> in,
            long count,
            ElementType<T> type,
            @Nullable T initial,
            DeviceBinaryOperator<T> op) {
        Workspace work = passes.work();
        Chunks chunks = passes.coarse(count);
        boolean last = chunks.count() == 1;
        Pointer<T> totals = last ? work.mailbox(type) : work.scratch(type, chunks.count());
        Pointer<Boolean> present = last ? work.mailbox(FLAG) : work.scratch(FLAG, chunks.count());
        passes.run(chunks, (chunk, begin, end) -> {
            T total = chunk == 0 ? initial : null;
            long next = begin;
            while (total == null && next < end) total = in.get(next++);
            present.set(chunk, total != null);
            if (total != null) totals.set(chunk, fold(total, in, next, end, op));
        });
        if (last) return work.receive(present) ? work.receive(totals) : null;
        return reduce(passes, chunk -> present.get(chunk) ? totals.get(chunk) : null, chunks.count(), type, null, op);
    }

    static <T> void scan(
            Passes passes,
            Source<T> in,
            long count,
            ElementType<T> type,
            @Nullable T initial,
            DeviceBinaryOperator<T> op,
            Sink<T> out) {
        Chunks chunks = new Chunks(
                count,
                Math.max(
                        passes.tuning().minChunk(),
                        Math.ceilDiv(count, passes.tuning().scanChunks())));
        Stored<T> totals = passes.scratch(type, chunks.count());
        Scanner<T> scanner = new Scanner<>(in, count, initial, op, Passes.unchecked(out), totals);
        passes.run(chunks.count() == 1 ? chunks : chunks.withoutLast(), scanner.pass(true));
        if (chunks.count() == 1) return;
        if (chunks.count() > 2) scan(passes, totals, chunks.count() - 1, type, null, op, totals);
        passes.run(chunks, scanner.pass(false));
    }

    /** The first pass scans chunk 0, which needs no total, and folds the others. The second scans those. */
    private record Scanner<T>(
            Source<T> in, long count, @Nullable T initial, DeviceBinaryOperator<T> op, Sink<T> out, Stored<T> totals)
            implements Serializable {
        Passes.Body pass(boolean first) {
            return (chunk, begin, end) -> {
                if (first && chunk > 0) totals.put(chunk, fold(in.at(begin), in, begin + 1, end, op));
                else if (first || chunk > 0) scan(chunk, begin, end);
            };
        }

        private void scan(long chunk, long begin, long end) {
            T sum;
            if (initial == null) {
                sum = chunk == 0 ? in.at(begin) : op.apply(totals.get(chunk - 1), in.at(begin));
                out.put(begin, sum);
                for (long i = begin + 1; i < end; i++) {
                    sum = op.apply(sum, in.at(i));
                    out.put(i, sum);
                }
            } else {
                sum = chunk == 0 ? initial : totals.get(chunk - 1);
                // No result needs the very last element.
                long needed = Math.min(end, count - 1);
                for (long i = begin; i < needed; i++) {
                    T value = in.at(i);
                    out.put(i, sum);
                    sum = op.apply(sum, value);
                }
                if (needed < end) out.put(needed, sum);
            }
            if (chunk == 0) totals.put(0, sum);
        }
    }

    /** Replaces counts by their running totals. */
    static void accumulate(Passes passes, Stored<Long> counts, long count) {
        scan(passes, counts, count, ElementType.LONG, null, Long::sum, counts);
    }

    static <T> T fold(T first, Source<T> in, long begin, long end, DeviceBinaryOperator<T> op) {
        T total = first;
        for (long i = Passes.bounded(begin); i < end; i++) {
            T value = in.get(i);
            if (value != null) total = op.apply(total, value);
        }
        return total;
    }
}
