package dev.merapi.benchmarks.rows;

import dev.merapi.algorithm.DeviceRange;
import dev.merapi.algorithm.DeviceSpan;
import dev.merapi.algorithm.DeviceVector;
import dev.merapi.algorithm.Keyed;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.function.ToLongBiFunction;
import java.util.function.ToLongFunction;

/** The ways to time a call, by where it leaves its result. A case makes its inputs, and then takes one of them. */
record Trial(Inputs inputs, Stopwatch stopwatch) {
    int count() {
        return inputs.count();
    }

    <T> DeviceVector<T> input(Element<T> element) {
        return input(element, Shape.RANDOM);
    }

    <T> DeviceVector<T> input(Element<T> element, Shape shape) {
        return inputs.of(element, shape);
    }

    <T> DeviceVector<T> target(Element<T> element) {
        return inputs.zeros(element.type(), count());
    }

    void time(Runnable call, LongSupplier digest) {
        stopwatch.time(() -> {}, call, digest);
    }

    /** The call gives the host a value. */
    void gives(Supplier<?> call) {
        Object[] value = {0};
        time(() -> value[0] = call.get(), () -> Digest.hash(value[0]));
    }

    /** The call writes to a target of zeros, all of which counts. */
    <T> void writes(Element<T> element, Consumer<DeviceSpan<T>> call) {
        writes(element.type(), count(), call);
    }

    <T> void writes(Class<T> type, long size, Consumer<DeviceSpan<T>> call) {
        DeviceVector<T> out = inputs.zeros(type, size);
        time(() -> call.accept(out), () -> Digest.of(out));
    }

    /** The call writes to the front of a target, and gives the number of elements. */
    <T> void fills(Element<T> element, ToLongFunction<DeviceSpan<T>> call) {
        DeviceVector<T> out = target(element);
        long[] size = {0};
        time(() -> size[0] = call.applyAsLong(out), () -> Digest.of(out.slice(0, size[0])));
    }

    /** The same with two targets. */
    <K, V> void fillsPairs(Class<K> keyType, Class<V> valueType, ToLongBiFunction<DeviceSpan<K>, DeviceSpan<V>> call) {
        DeviceVector<K> keys = inputs.zeros(keyType, count());
        DeviceVector<V> values = inputs.zeros(valueType, count());
        long[] size = {0};
        time(
                () -> size[0] = call.applyAsLong(keys, values),
                () -> Digest.of(keys.slice(0, size[0]), values.slice(0, size[0])));
    }

    /** The call gives a new vector, which is closed on the clock. */
    void makes(Supplier<DeviceVector<?>> call) {
        time(() -> call.get().close(), () -> {
            try (DeviceVector<?> made = call.get()) {
                return Digest.of(made);
            }
        });
    }

    /** The same with two vectors. */
    void makesPairs(Supplier<Keyed.Pairs<?, ?>> call) {
        time(() -> call.get().close(), () -> {
            try (Keyed.Pairs<?, ?> made = call.get()) {
                return Digest.of(made.keys(), made.values());
            }
        });
    }

    /** The call works in place on a copy of the source, and may shorten it. */
    <T> void changes(DeviceRange<T> source, Consumer<DeviceVector<T>> call) {
        DeviceVector<T> v = inputs.store(source);
        stopwatch.time(() -> restore(v, source), () -> call.accept(v), () -> Digest.of(v));
    }

    /** The same for two sources. */
    <K, V> void changesBoth(
            DeviceRange<K> first, DeviceRange<V> second, BiConsumer<DeviceSpan<K>, DeviceSpan<V>> call) {
        DeviceVector<K> a = inputs.store(first);
        DeviceVector<V> b = inputs.store(second);
        Runnable prepare = () -> {
            restore(a, first);
            restore(b, second);
        };
        stopwatch.time(prepare, () -> call.accept(a, b), () -> Digest.of(a, b));
    }

    private static <T> void restore(DeviceVector<T> vector, DeviceRange<T> source) {
        vector.resize(source.size());
        source.copyTo(vector);
    }
}
