package dev.merapi.benchmarks;

import dev.merapi.algorithm.DeviceMap;
import dev.merapi.algorithm.DeviceVector;
import dev.merapi.kernel.DeviceBinaryOperator;
import dev.merapi.kernel.DeviceFunction;
import dev.merapi.runtime.Context;
import dev.merapi.runtime.Device;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/**
 * {@code groupBy} and {@code distinct} on {@code cpu}, beside a parallel stream's collectors. Each side starts from its own
 * container and ends in its own, and the stream takes the faster of its two ways. Each case runs in a new JVM, so that the
 * stream's code has seen no other.
 */
public final class Collecting {
    private static final int SIZE = 1 << 23;
    private static final long WARM_UP_NANOS = 700_000_000;
    private static final long TIMED_NANOS = 300_000_000;
    private static final int LEAST_ROUNDS = 3;

    private Collecting() {}

    private enum Work {
        SUM,
        /** A record as the key, and one as the value. */
        RECORDS,
        DISTINCT
    }

    /** Takes the numbers of keys, or nothing. */
    public static void main(String[] arguments) throws IOException, InterruptedException {
        if (!Arrays.stream(arguments).allMatch(keys -> keys.matches("[1-9][0-9]{0,7}"))) {
            System.err.println("Arguments: [KEYS]..., each under 100 million (default: 4 1000 1048576)");
            System.exit(1);
        }
        System.out.printf("%-20s %8s %8s %6s%n", "median in ms", "Merapi", "stream", "ratio");
        for (Work work : Work.values()) {
            for (String keys : arguments.length > 0 ? List.of(arguments) : List.of("4", "1000", "1048576"))
                NewJvm.run(Child.class, Map.of(), work.name(), keys).forEach(System.out::println);
        }
    }

    /** Prints one row. */
    static final class Child {
        private record Sale(int store, short item, long cents) {
            Shelf shelf() {
                return new Shelf(store / 16, item);
            }

            Total total() {
                return new Total(1, cents);
            }
        }

        private record Shelf(int aisle, short item) {}

        private record Total(long count, long cents) {
            Total plus(Total other) {
                return new Total(count + other.count, cents + other.cents);
            }
        }

        private Child() {}

        public static void main(String[] arguments) {
            Work work = Work.valueOf(arguments[0]);
            SplittableRandom random = new SplittableRandom(1);
            List<Sale> list = random.ints(SIZE, 0, Integer.parseInt(arguments[1]))
                    .mapToObj(store -> new Sale(store, (short) (store % 16), store % 1000))
                    .toList();
            try (Context cpu = Context.open(Device.named("cpu"));
                    DeviceVector<Sale> sales = DeviceVector.of(cpu, Sale.class, list)) {
                double[] millis = switch (work) {
                    case SUM -> groups(list, sales, Sale::store, Sale::cents, Long::sum);
                    case RECORDS -> groups(list, sales, Sale::shelf, Sale::total, Total::plus);
                    case DISTINCT -> distinct(list, sales);
                };
                System.out.printf(
                        Locale.ROOT,
                        "%-20s %8.1f %8.1f %6.1f%n",
                        work.name().toLowerCase(Locale.ROOT) + "/" + arguments[1],
                        millis[0],
                        millis[1],
                        millis[1] / millis[0]);
            }
        }

        private static <K, V> double[] groups(
                List<Sale> list,
                DeviceVector<Sale> sales,
                DeviceFunction<Sale, K> key,
                DeviceFunction<Sale, V> value,
                DeviceBinaryOperator<V> merge) {
            Supplier<Map<K, V>> merged =
                    () -> list.parallelStream().collect(Collectors.toMap(key::apply, value::apply, merge::apply));
            try (DeviceMap<K, V> map = sales.groupBy(key, value, merge)) {
                requireSame(merged.get(), map.toMap());
            }
            double ours = median(() -> closed(sales.groupBy(key, value, merge), DeviceMap::close));
            double shared = median(() ->
                    list.parallelStream().collect(Collectors.toConcurrentMap(key::apply, value::apply, merge::apply)));
            return new double[] {ours, Math.min(shared, median(merged))};
        }

        private static double[] distinct(List<Sale> list, DeviceVector<Sale> sales) {
            Supplier<List<Integer>> ordered =
                    () -> list.parallelStream().map(Sale::store).distinct().toList();
            requireSame(ordered.get(), sales.map(Sale::store).distinct().toList());
            double ours = median(() -> closed(sales.map(Sale::store).distinct().toVector(), DeviceVector::close));
            double unordered =
                    median(() -> list.parallelStream().map(Sale::store).collect(Collectors.toSet()));
            return new double[] {ours, Math.min(unordered, median(ordered))};
        }

        private static void requireSame(Object expected, Object found) {
            if (!expected.equals(found)) throw new IllegalStateException("Merapi and the stream disagree");
        }

        private static <T> T closed(T result, Consumer<T> close) {
            close.accept(result);
            return result;
        }

        private static double median(Supplier<?> call) {
            for (long start = System.nanoTime(); System.nanoTime() - start < WARM_UP_NANOS; )
                Objects.requireNonNull(call.get());
            List<Long> nanos = new ArrayList<>();
            for (long start = System.nanoTime();
                    nanos.size() < LEAST_ROUNDS || System.nanoTime() - start < TIMED_NANOS; ) {
                long before = System.nanoTime();
                Objects.requireNonNull(call.get());
                nanos.add(System.nanoTime() - before);
            }
            Collections.sort(nanos);
            return nanos.get(nanos.size() / 2) / 1e6;
        }
    }
}
