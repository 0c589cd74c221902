package dev.merapi.internal.algorithm;

import dev.merapi.algorithm.DeviceRange;
import dev.merapi.algorithm.Extremes;
import dev.merapi.algorithm.Indexed;
import dev.merapi.internal.primitive.IndirectSort;
import dev.merapi.kernel.DeviceBinaryOperator;
import dev.merapi.kernel.DeviceComparator;
import dev.merapi.kernel.DeviceFunction;
import java.util.Objects;
import java.util.Optional;

/** The least and the greatest element, each with its index. */
@SuppressWarnings("serial") // lambdas are serializable only so that the compiler can find their code
final class Extremum {
    private Extremum() {}

    static <T> Optional<Indexed<T>> least(LazyRange<T> range, DeviceComparator<? super T> order) {
        return find(range, order, false);
    }

    static <T> Optional<Indexed<T>> greatest(LazyRange<T> range, DeviceComparator<? super T> order) {
        return find(range, order, true);
    }

    static <T> Optional<Extremes<T>> both(LazyRange<T> range, DeviceComparator<? super T> order) {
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
        DeviceFunction<T, Long> key = range instanceof Span && range.type().bytes() > IndirectSort.DIRECT_BYTES
                ? Ordering.<T>of(order, range.type()).key()
                : null;
        if (key == null) return indexed(range).reduce(choice(order, greatest));
        return Call.get(
                range.queue(),
                call -> indexed(Ranges.mapped(range, key))
                        .reduce(call, Extremum.<Long>choice(Long::compareUnsigned, greatest))
                        .map(winner -> new Indexed<>(winner.index(), range.at(call, winner.index()))));
    }

    private static <T> DeviceBinaryOperator<Indexed<T>> choice(DeviceComparator<? super T> order, boolean greatest) {
        DeviceComparator<Indexed<T>> byValue = DeviceComparator.<Indexed<T>, T>comparing(Indexed::value, order);
        return greatest ? DeviceBinaryOperator.maxBy(byValue) : DeviceBinaryOperator.minBy(byValue);
    }

    private static <T> LazyRange<Indexed<T>> indexed(LazyRange<T> range) {
        return Ranges.<Long, T, Indexed<T>>zipped(Ranges.indicesOf(range), Ranges.ended(range), Indexed::new);
    }
}
