package dev.merapi.internal.primitive.portable;

import dev.merapi.internal.kernel.ElementType;
import dev.merapi.internal.kernel.Pointer;
import dev.merapi.internal.primitive.Sink;
import dev.merapi.internal.primitive.Source;
import dev.merapi.internal.primitive.Stored;
import dev.merapi.internal.primitive.portable.Passes.Chunks;
import dev.merapi.internal.runtime.Workspace;
import dev.merapi.kernel.DeviceBinaryOperator;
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
        Chunks chunks = passes.coarse(count);
        Stored<T> totals = passes.scratch(type, chunks.count());
        if (chunks.count() > 1) {
            passes.run(chunks.withoutLast(), (chunk, begin, end) -> {
                T first = in.at(begin);
                if (chunk == 0 && initial != null) first = op.apply(initial, first);
                totals.put(chunk, fold(first, in, begin + 1, end, op));
            });
            scan(passes, totals, chunks.count() - 1, type, null, op, totals);
        }
        Sink<T> sink = Passes.unchecked(out);
        if (initial == null) {
            passes.run(chunks, (chunk, begin, end) -> {
                T sum = chunk == 0 ? in.at(begin) : op.apply(totals.get(chunk - 1), in.at(begin));
                sink.put(begin, sum);
                for (long i = begin + 1; i < end; i++) {
                    sum = op.apply(sum, in.at(i));
                    sink.put(i, sum);
                }
            });
        } else {
            passes.run(chunks, (chunk, begin, end) -> {
                T sum = chunk == 0 ? initial : totals.get(chunk - 1);
                for (long i = begin; i < end - 1; i++) {
                    T value = in.at(i);
                    sink.put(i, sum);
                    sum = op.apply(sum, value);
                }
                sink.put(end - 1, sum);
            });
        }
    }

    /** Replaces counts by their running totals. */
    static void accumulate(Passes passes, Stored<Long> counts, long count) {
        scan(passes, counts, count, ElementType.LONG, null, Long::sum, counts);
    }

    static <T> T fold(T first, Source<T> in, long begin, long end, DeviceBinaryOperator<T> op) {
        T total = first;
        for (long i = begin; i < end; i++) {
            T value = in.get(i);
            if (value != null) total = op.apply(total, value);
        }
        return total;
    }
}
