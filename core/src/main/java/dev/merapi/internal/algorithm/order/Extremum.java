package dev.merapi.internal.algorithm.order;

import dev.merapi.algorithm.DeviceRange;
import dev.merapi.algorithm.Extremes;
import dev.merapi.algorithm.Indexed;
import dev.merapi.internal.algorithm.Call;
import dev.merapi.internal.algorithm.LazyRange;
import dev.merapi.internal.algorithm.Ranges;
import dev.merapi.internal.algorithm.Span;
import dev.merapi.internal.primitive.IndirectSort;
import dev.merapi.internal.primitive.Pair;
import dev.merapi.kernel.DeviceBinaryOperator;
import dev.merapi.kernel.DeviceComparator;
import dev.merapi.kernel.DeviceFunction;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/** The least and the greatest element, each with its index. */
@SuppressWarnings("serial") // lambdas are serializable only so that the compiler can find their code
public final class Extremum {
    private Extremum() {}

    public static <T> Optional<Indexed<T>> least(LazyRange<T> range, DeviceComparator<? super T> order) {
        return find(range, order, false);
    }

    public static <T> Optional<Indexed<T>> greatest(LazyRange<T> range, DeviceComparator<? super T> order) {
        return find(range, order, true);
    }

    public static <T> Optional<Extremes<T>> both(LazyRange<T> range, DeviceComparator<? super T> order) {
        DeviceBinaryOperator<Indexed<T>> least = choice(order, false);
        DeviceBinaryOperator<Indexed<T>> greatest = choice(order, true);
        DeviceRange<Extremes<T>> singles = indexed(range).map(element -> new Extremes<>(element, element));
        return singles.reduce(
                (a, b) -> new Extremes<>(least.apply(a.min(), b.min()), greatest.apply(a.max(), b.max())));
    }

    /** Of large elements only the keys are read, and then the one that has won. */
    private static <T> Optional<Indexed<T>> find(
            LazyRange<T> range, DeviceComparator<? super T> order, boolean greatest) {
        Objects.requireNonNull(order, "order");
        List<RadixKey<T>> words = range instanceof Span && range.type().bytes() > IndirectSort.DIRECT_BYTES
                ? RadixKey.words(Ordering.<T>sparing(order, range.type()).keys())
                : List.of();
        if (words.isEmpty() || words.size() * Long.BYTES > IndirectSort.DIRECT_BYTES)
            return indexed(range).reduce(choice(order, greatest));
        return byKey(range, words.getFirst().bits(), Long::compareUnsigned, words.subList(1, words.size()), greatest);
    }

    /** Each of the further words is first paired with the key. */
    private static <T, K> Optional<Indexed<T>> byKey(
            LazyRange<T> range,
            DeviceFunction<T, K> key,
            DeviceComparator<K> order,
            List<RadixKey<T>> further,
            boolean greatest) {
        if (further.isEmpty()) {
            return Call.get(
                    range.queue(),
                    call -> indexed(Ranges.mapped(range, key))
                            .reduce(call, Extremum.<K>choice(order, greatest))
                            .map(winner -> new Indexed<>(winner.index(), range.at(call, winner.index()))));
        }
        DeviceFunction<T, Long> next = further.getFirst().bits();
        return byKey(
                range,
                element -> new Pair<>(key.apply(element), next.apply(element)),
                DeviceComparator.<Pair<K, Long>, K>comparing(Pair::key, order)
                        .thenComparing((a, b) -> Long.compareUnsigned(a.value(), b.value())),
                further.subList(1, further.size()),
                greatest);
    }

    private static <T> DeviceBinaryOperator<Indexed<T>> choice(DeviceComparator<? super T> order, boolean greatest) {
        DeviceComparator<Indexed<T>> byValue = DeviceComparator.<Indexed<T>, T>comparing(Indexed::value, order);
        return greatest ? DeviceBinaryOperator.maxBy(byValue) : DeviceBinaryOperator.minBy(byValue);
    }

    private static <T> LazyRange<Indexed<T>> indexed(LazyRange<T> range) {
        return Ranges.<Long, T, Indexed<T>>zipped(Ranges.indicesOf(range), Ranges.ended(range), Indexed::new);
    }
}
