package dev.merapi.internal.algorithm.query;

import dev.merapi.internal.algorithm.LazyStream;
import dev.merapi.internal.algorithm.Operand;
import dev.merapi.internal.algorithm.Prefix;
import dev.merapi.internal.algorithm.Span;
import dev.merapi.internal.primitive.Sink;
import dev.merapi.internal.primitive.Source;
import dev.merapi.internal.primitive.Stages;
import dev.merapi.internal.primitive.Stored;
import dev.merapi.kernel.DeviceBiConsumer;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A stage with any number of results for each element. Its function runs once to count them, and again to store them. */
@SuppressWarnings("serial") // lambdas are serializable only so that the compiler can find their code
public record MultiMapping<T, R>(DeviceBiConsumer<? super T, ? super Consumer<R>> mapper) {
    public LazyStream<R> of(LazyStream<T> in) {
        Supplier<Source<R>> specimen = () -> Stages.mapped(in.specimen(), this::last);
        return PlannedStream.of(
                specimen,
                (call, horizon) -> {
                    Prefix<T> prefix = in.prefix(call, horizon);
                    Operand<T> rows = call.reads(prefix.stream().whole());
                    Expansion places = Expansion.of(call, rows, this::count);
                    Stored<R> out = call.scratch(LazyStream.typeOf(specimen.get()), Math.min(horizon, places.total()));
                    call.transform(rows.source(), rows.size(), (row, element) -> write(places, row, element, out));
                    return new Prefix<>(
                            Span.fixed(call.queue(), out.pointer()), prefix.whole() && places.total() <= horizon);
                },
                in);
    }

    private R last(T element) {
        Keeper<R> keeper = new Keeper<>();
        mapper.accept(element, keeper);
        return Objects.requireNonNull(keeper.last);
    }

    private long count(T element) {
        Counter<R> counter = new Counter<>((_, _) -> {}, 0);
        mapper.accept(element, counter);
        return counter.next;
    }

    private void write(Expansion places, long row, T element, Stored<R> out) {
        long start = places.start(row);
        long end = places.ends().at(row);
        if (start == end || start >= out.size()) return;
        long stop = Math.min(end, out.size());
        Counter<R> counter = new Counter<>(
                (index, result) -> {
                    if (index < stop) out.putUnchecked(index, result);
                },
                start);
        mapper.accept(element, counter);
        if (counter.next != end) {
            throw new IllegalStateException("the function of mapMulti gave an element " + (end - start)
                    + " results and then " + (counter.next - start) + "; it must give the same each time");
        }
    }

    private static final class Keeper<R> implements Consumer<R> {
        @Nullable
        R last;

        @Override
        public void accept(R result) {
            last = result;
        }
    }

    private static final class Counter<R> implements Consumer<R> {
        private final Sink<R> out;
        long next;

        Counter(Sink<R> out, long next) {
            this.out = out;
            this.next = next;
        }

        @Override
        public void accept(R result) {
            out.put(next++, Objects.requireNonNull(result));
        }
    }
}
