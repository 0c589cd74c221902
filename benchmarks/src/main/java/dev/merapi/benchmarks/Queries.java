package dev.merapi.benchmarks;

import dev.merapi.algorithm.DeviceMap;
import dev.merapi.algorithm.DeviceRange;
import dev.merapi.algorithm.DeviceStream;
import dev.merapi.algorithm.DeviceVector;
import dev.merapi.kernel.DeviceBiFunction;
import dev.merapi.kernel.DeviceBinaryOperator;
import dev.merapi.kernel.DeviceFunction;
import dev.merapi.runtime.Context;
import java.util.BitSet;
import java.util.List;
import java.util.function.LongSupplier;
import java.util.stream.LongStream;

/**
 * Groups and joins beside hash tables that are written by hand and told the number of keys. A case is named by its key's and
 * its value's type, and by that number or the keys' spread. Those with no such twin show Merapi's time alone.
 */
public final class Queries {
    private static final int MANY = 1 << 20;

    private Queries() {}

    record Row<K, V>(K key, V value) {}

    record Shelf(int store, short item) {}

    record Total(long count, long cents) {}

    enum Spread {
        EVEN,
        /** Each power of two holds as many rows as the next, as under Zipf's law. */
        ZIPF,
        SORTED
    }

    /**
     * The keys and values by index, as the baseline makes them.
     *
     * @param scattered whether the keys are random numbers, and not every third one
     */
    record Data(long size, long groups, Spread spread, boolean scattered) {
        Data(long size, long groups, Spread spread) {
            this(size, groups, spread, false);
        }

        long group(long i) {
            long random = Input.mix(i) >>> 1;
            if (spread == Spread.SORTED) return i * groups / size;
            if (spread == Spread.EVEN) return random % groups;
            long octave = 1L << ((random >> 40) % (63 - Long.numberOfLeadingZeros(groups)));
            return octave + (random & (octave - 1));
        }

        long key(long i) {
            return scattered ? Input.mix(group(i)) >>> 33 : group(i) * 3;
        }

        static int value(long i) {
            return (int) (i % 7);
        }

        <K, V> DeviceVector<Row<K, V>> rows(
                Context gpu, DeviceFunction<Long, K> key, DeviceBiFunction<Integer, Long, V> value) {
            return DeviceRange.tabulate(gpu, size, i -> new Row<>(key.apply(key(i)), value.apply(value(i), i)))
                    .toVector();
        }

        DeviceVector<Row<Integer, Integer>> ints(Context gpu) {
            return rows(gpu, Long::intValue, (value, _) -> value);
        }

        long keyCount() {
            BitSet seen = new BitSet();
            for (long i = 0; i < size; i++) seen.set((int) key(i));
            return seen.cardinality();
        }

        long weightedSum() {
            return LongStream.range(0, size)
                    .parallel()
                    .map(i -> weight(key(i)) * value(i))
                    .sum();
        }

        static long weight(long key) {
            return Input.mix(key) >>> 48;
        }
    }

    /** Runs the cases; {@code --help} lists the options. */
    public static void main(String[] arguments) {
        Harness.run(arguments, (gpu, log2n, cases) -> {
            Runner runner = new Runner(gpu, cases, 1L << log2n);
            for (int groups : List.of(4, 1000, MANY)) runner.types(groups);
            for (int groups : List.of(1, 1 << 14, 1 << 25)) runner.ints("" + groups, groups, Spread.EVEN, false);
            runner.ints("zipf", MANY, Spread.ZIPF, false);
            runner.doubles("zipf", new Data(1L << log2n, MANY, Spread.ZIPF));
            runner.ints("sorted", MANY, Spread.SORTED, false);
            for (int groups : List.of(1000, MANY)) runner.ints("scattered_" + groups, groups, Spread.EVEN, true);
            for (int groups : List.of(4, MANY)) {
                for (int every : List.of(2, 100)) runner.filtered(groups, every);
            }
            for (int keys : List.of(1000, MANY)) runner.join("join_sum/" + keys, keys, 1, false);
            runner.join("join_sum_exact/" + MANY, MANY, 1, true);
            runner.join("join_sum/4_matches", MANY, 4, false);
        });
    }

    private record Runner(Context gpu, Cases cases, long size) {
        void ints(String name, int groups, Spread spread, boolean scattered) {
            Data data = new Data(size, groups, spread, scattered);
            sums("group_i32_i32/" + name, data, Long::intValue, k -> (long) k, v -> v, v -> (long) v, Integer::sum);
        }

        void doubles(String name, Data data) {
            sums("group_i64_f64/" + name, data, k -> k, k -> k, v -> (double) v, Double::longValue, Double::sum);
        }

        void types(int groups) {
            Data data = new Data(size, groups, Spread.EVEN);
            ints("" + groups, groups, Spread.EVEN, false);
            sums("group_i32_i64/" + groups, data, Long::intValue, k -> (long) k, v -> (long) v, v -> v, Long::sum);
            doubles("" + groups, data);
            sums(
                    "group_records/" + groups,
                    data,
                    k -> new Shelf((int) (k >> 4), (short) (k & 15)),
                    shelf -> (long) shelf.store() << 4 | shelf.item(),
                    v -> new Total(1, v),
                    Total::cents,
                    (a, b) -> new Total(a.count() + b.count(), a.cents() + b.cents()));
            sums(
                    "group_add_exact/" + groups,
                    data,
                    Long::intValue,
                    k -> (long) k,
                    v -> (long) v,
                    v -> v,
                    Math::addExact);
            sums(
                    "group_any_merge/" + groups,
                    data,
                    Long::intValue,
                    k -> (long) k,
                    v -> new Total(1, v),
                    Total::cents,
                    (a, b) -> new Total(Math.addExact(a.count(), b.count()), a.cents() + b.cents()));
            if (!wants("distinct/" + groups, data)) return;
            try (DeviceVector<Integer> keys =
                    DeviceRange.tabulate(gpu, size, i -> (int) data.key(i)).toVector()) {
                number(
                        "distinct/" + groups,
                        () -> {
                            try (DeviceVector<Integer> firsts = keys.distinct().toVector()) {
                                return firsts.size();
                            }
                        },
                        data::keyCount);
            }
        }

        private boolean wants(String name, Data data) {
            return cases.wants(name) && data.groups() <= size;
        }

        private <K, V> void sums(
                String name,
                Data data,
                DeviceFunction<Long, K> toKey,
                DeviceFunction<K, Long> fromKey,
                DeviceFunction<Integer, V> toValue,
                DeviceFunction<V, Long> fromValue,
                DeviceBinaryOperator<V> sum) {
            if (!wants(name, data)) return;
            try (DeviceVector<Row<K, V>> rows = data.rows(gpu, toKey, (value, _) -> toValue.apply(value))) {
                cases.measure(
                        name, () -> rows.groupBy(Row::key, Row::value, sum).close(), () -> {
                            try (DeviceMap<K, V> map = rows.groupBy(Row::key, Row::value, sum)) {
                                require(name, map.size(), data.keyCount());
                                require(
                                        name,
                                        map.entries()
                                                .sumExact(e -> Data.weight(fromKey.apply(e.key()))
                                                        * fromValue.apply(e.value())),
                                        data.weightedSum());
                            }
                        });
            }
        }

        /** A filter keeps one row in so many, at random. */
        void filtered(int groups, int every) {
            String name = "group_filtered/" + groups + "/one_in_" + every;
            Data data = new Data(size, groups, Spread.EVEN);
            if (!wants(name, data)) return;
            try (DeviceVector<Row<Long, Long>> rows = data.rows(gpu, k -> k, (_, i) -> Data.weight(~i))) {
                long below = (1L << 16) / every;
                DeviceStream<Row<Long, Long>> kept = rows.filter(row -> row.value() < below);
                cases.measure(
                        name,
                        () -> kept.groupBy(Row::key, Row::value, Long::sum).close(),
                        () -> {
                            try (DeviceMap<Long, Long> map = kept.groupBy(Row::key, Row::value, Long::sum)) {
                                require(
                                        name,
                                        map.entries().sumExact(e -> Data.weight(e.key()) * e.value()),
                                        LongStream.range(0, size)
                                                .parallel()
                                                .filter(i -> Data.weight(~i) < below)
                                                .map(i -> Data.weight(data.key(i)) * Data.weight(~i))
                                                .sum());
                            }
                        });
            }
        }

        /** The baseline's sum wraps round, as one that is not {@code exact} does. */
        void join(String name, int keys, int matches, boolean exact) {
            Data data = new Data(size, keys, Spread.EVEN);
            if (!wants(name, data)) return;
            try (DeviceVector<Row<Integer, Integer>> left = data.ints(gpu);
                    DeviceVector<Row<Integer, Integer>> right =
                            new Data((long) keys * matches, keys, Spread.SORTED).ints(gpu)) {
                number(
                        name,
                        () -> {
                            DeviceStream<Long> products =
                                    left.join(right, Row::key, Row::key, (a, b) -> (long) a.value() * b.value());
                            return exact ? products.sumExact(product -> product) : products.reduce(0L, Long::sum);
                        },
                        () -> LongStream.range(0, size)
                                .parallel()
                                .map(i -> Data.value(i) * matchedSum(data.group(i) * matches, matches))
                                .sum());
            }
        }

        private static long matchedSum(long first, int matches) {
            long sum = 0;
            for (int i = 0; i < matches; i++) sum += Data.value(first + i);
            return sum;
        }

        private void number(String name, LongSupplier call, LongSupplier expected) {
            long[] last = {0};
            cases.measure(name, () -> last[0] = call.getAsLong(), () -> require(name, last[0], expected.getAsLong()));
        }

        private static void require(String name, long found, long expected) {
            if (found != expected) throw new AssertionError(name + " gave " + found + " in place of " + expected);
        }
    }
}
