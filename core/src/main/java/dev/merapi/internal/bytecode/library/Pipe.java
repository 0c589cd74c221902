package dev.merapi.internal.bytecode.library;

import dev.merapi.internal.kernel.value.Text;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.BinaryOperator;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.BaseStream;

/**
 * Device code that stands in for the JDK's sequential streams, under the names of their methods. Boxes cost nothing on a device,
 * so it serves those of numbers too. It calls the user's functions as the JDK would: as often, and in the same order.
 */
@SuppressWarnings("unused") // StreamCalls finds the methods by their names
final class Pipe<T> {
    /** Hands elements to a sink until that answers false, and gives whether it never did. */
    private interface Source<T> {
        boolean push(Predicate<? super T> sink);
    }

    private static final class Held<T> {
        T value;

        Held(T value) {
            this.value = value;
        }
    }

    /** No {@code Held<Long>}: for {@code ++} on a box, javac names a variable at random, and so builds would differ. */
    private static final class Counter {
        long value;
    }

    private final Source<T> source;
    private final boolean sized;
    private final long size;
    private boolean used;

    private Pipe(Source<T> source, boolean sized, long size) {
        this.source = source;
        this.sized = sized;
        this.size = size;
    }

    private static <T> Pipe<T> unsized(Source<T> source) {
        return new Pipe<>(source, false, 0);
    }

    /** Its counter is an int, so that the checks of indices made of it can leave the loop. */
    static Pipe<Integer> range(int from, int to) {
        Source<Integer> source = sink -> {
            for (int i = from; i < to; i++) {
                if (!sink.test(i)) return false;
            }
            return true;
        };
        return new Pipe<>(source, true, Math.max(0, (long) to - from));
    }

    static Pipe<Integer> rangeClosed(int from, int last) {
        return rangeClosed((long) from, last).map(Long::intValue);
    }

    static Pipe<Long> range(long from, long to) {
        return rangeOf(from, to - from, from < to);
    }

    static Pipe<Long> rangeClosed(long from, long last) {
        return rangeOf(from, last - from + 1, from <= last);
    }

    /** A count that has overflowed is more than any kernel would live to see. */
    private static Pipe<Long> rangeOf(long from, long count, boolean any) {
        long size = !any ? 0 : count > 0 ? count : Long.MAX_VALUE;
        Source<Long> source = sink -> {
            for (long i = 0; i < size; i++) {
                if (!sink.test(from + i)) return false;
            }
            return true;
        };
        return new Pipe<>(source, true, size);
    }

    static <T> Pipe<T> empty() {
        return new Pipe<>(_ -> true, true, 0);
    }

    static <T> Pipe<T> of(T element) {
        return new Pipe<>(sink -> sink.test(element), true, 1);
    }

    static Pipe<Object> stream(Object array) {
        return stream(array, 0, AnyArray.length(array));
    }

    static Pipe<Object> stream(Object array, int from, int to) {
        int length = AnyArray.length(array);
        if (from > to) throw new ArrayIndexOutOfBoundsException("origin(" + from + ") > fence(" + to + ")");
        if (from < 0) throw new ArrayIndexOutOfBoundsException(from);
        if (to > length) throw new ArrayIndexOutOfBoundsException(to);
        return range(from, to).map(i -> AnyArray.get(array, i));
    }

    static <T> Pipe<T> ofList(List<T> list) {
        return range(0, list.size()).map(list::get);
    }

    static Pipe<Integer> chars(String text) {
        return range(0, text.length()).map(i -> (int) text.charAt(i));
    }

    /** The JDK knows their number only in a string that is all Latin-1, as a part of one in UTF-16 may be. */
    static Pipe<Integer> codePoints(String text) {
        Pipe<Integer> points = iterate(0, i -> i < text.length(), i -> i + Character.charCount(text.codePointAt(i)))
                .map(text::codePointAt);
        return new Pipe<>(points.take(), Text.of(text).shift() == 0 || !Text.isWide(text), text.length());
    }

    static <T> Pipe<T> iterate(T seed, Function<T, T> next) {
        return iterate(seed, _ -> true, next);
    }

    static <T> Pipe<T> iterate(T seed, Predicate<T> goesOn, Function<T, T> next) {
        return unsized(sink -> {
            for (T element = seed; goesOn.test(element); element = next.apply(element)) {
                if (!sink.test(element)) return false;
            }
            return true;
        });
    }

    static <T> Pipe<T> generate(Supplier<T> next) {
        return unsized(sink -> {
            while (true) {
                if (!sink.test(next.get())) return false;
            }
        });
    }

    static <T> Pipe<T> concat(BaseStream<T, ?> head, BaseStream<T, ?> tail) {
        Pipe<T> first = Face.pipeOf(head);
        Pipe<T> second = Face.pipeOf(tail);
        Source<T> before = first.take();
        Source<T> after = second.take();
        long size = first.size + second.size;
        return new Pipe<>(
                sink -> before.push(sink) && after.push(sink),
                first.sized && second.sized,
                size < 0 ? Long.MAX_VALUE : size);
    }

    private Source<T> take() {
        if (used) throw new IllegalStateException("stream has already been operated upon or closed");
        used = true;
        return source;
    }

    boolean isSized() {
        return sized;
    }

    long size() {
        return size;
    }

    void close() {
        used = true;
    }

    <R> Pipe<R> map(Function<? super T, R> function) {
        Source<T> before = take();
        return new Pipe<>(sink -> before.push(element -> sink.test(function.apply(element))), sized, size);
    }

    Pipe<T> boxed() {
        return map(element -> element);
    }

    Pipe<Long> asLongStream() {
        return map(element -> ((Number) element).longValue());
    }

    Pipe<Double> asDoubleStream() {
        return map(element -> ((Number) element).doubleValue());
    }

    Pipe<T> peek(Consumer<T> action) {
        return map(element -> {
            action.accept(element);
            return element;
        });
    }

    Pipe<T> filter(Predicate<T> test) {
        Source<T> before = take();
        return unsized(sink -> before.push(element -> !test.test(element) || sink.test(element)));
    }

    <R> Pipe<R> flatMap(Function<T, BaseStream<R, ?>> function) {
        Source<T> before = take();
        return unsized(sink -> before.push(element -> {
            BaseStream<R, ?> inner = function.apply(element);
            return inner == null || Face.pipeOf(inner).take().push(sink);
        }));
    }

    Pipe<T> skip(long count) {
        if (count < 0) throw new IllegalArgumentException(Long.toString(count));
        Source<T> before = take();
        Source<T> rest = sink -> {
            Counter seen = new Counter();
            return before.push(element -> seen.value++ < count || sink.test(element));
        };
        return new Pipe<>(rest, sized, Math.max(0, size - count));
    }

    Pipe<T> dropWhile(Predicate<T> test) {
        Source<T> before = take();
        return unsized(sink -> {
            Held<Boolean> drops = new Held<>(true);
            return before.push(element -> {
                drops.value = drops.value && test.test(element);
                return drops.value || sink.test(element);
            });
        });
    }

    Pipe<T> limit(long count) {
        if (count < 0) throw new IllegalArgumentException(Long.toString(count));
        Source<T> before = take();
        Source<T> front = sink -> {
            Counter seen = new Counter();
            return count == 0 || pushSome(before, _ -> true, sink, () -> ++seen.value < count);
        };
        return new Pipe<>(front, sized, Math.min(size, count));
    }

    Pipe<T> takeWhile(Predicate<T> test) {
        Source<T> before = take();
        return unsized(sink -> pushSome(before, test, sink, () -> true));
    }

    /** A stage that ends by itself must not end what is around it, such as a {@link #flatMap}. */
    private static <T> boolean pushSome(
            Source<T> source, Predicate<T> takes, Predicate<? super T> sink, Supplier<Boolean> goesOn) {
        Held<Boolean> wanted = new Held<>(true);
        source.push(element -> {
            if (!takes.test(element)) return false;
            wanted.value = sink.test(element);
            return wanted.value && goesOn.get();
        });
        return wanted.value;
    }

    void forEach(Consumer<T> action) {
        take().push(element -> {
            action.accept(element);
            return true;
        });
    }

    <R> R reduce(R identity, BiFunction<R, T, R> op) {
        Held<R> total = new Held<>(identity);
        forEach(element -> total.value = op.apply(total.value, element));
        return total.value;
    }

    <R> R reduce(R identity, BiFunction<R, T, R> op, Object combiner) {
        return reduce(identity, op);
    }

    @SuppressWarnings("NullAway") // as in the JDK, an element may be null until it is the result
    Optional<T> reduce(BinaryOperator<T> op) {
        Held<Boolean> any = new Held<>(false);
        T total = reduce(null, (T before, T element) -> {
            T next = any.value ? op.apply(before, element) : element;
            any.value = true;
            return next;
        });
        return any.value ? Optional.of(total) : Optional.empty();
    }

    <R> R collect(Supplier<R> container, BiConsumer<R, T> add, Object combiner) {
        R result = container.get();
        forEach(element -> add.accept(result, element));
        return result;
    }

    Optional<T> min(Comparator<T> order) {
        return reduce(BinaryOperator.minBy(order));
    }

    Optional<T> max(Comparator<T> order) {
        return reduce(BinaryOperator.maxBy(order));
    }

    /** Like the JDK's, it runs no stage if it knows the answer. */
    long count() {
        if (!sized) return reduce(0L, (count, _) -> count + 1);
        take();
        return size;
    }

    boolean allMatch(Predicate<T> test) {
        return take().push(test);
    }

    boolean noneMatch(Predicate<T> test) {
        return allMatch(element -> !test.test(element));
    }

    boolean anyMatch(Predicate<T> test) {
        return !noneMatch(test);
    }

    Optional<T> findFirst() {
        return limit(1).reduce((first, _) -> first);
    }

    /** Fills an array of its size. */
    <A> A fill(A array) {
        reduce(0, (index, element) -> {
            AnyArray.set(array, index, element);
            return index + 1;
        });
        return array;
    }
}
