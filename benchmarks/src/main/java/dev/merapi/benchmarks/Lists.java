package dev.merapi.benchmarks;

import dev.merapi.algorithm.DeviceVector;
import dev.merapi.runtime.Context;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * From a {@code List} of records to a filtered sum and to a sorted {@code List}, beside {@code parallelStream}. The
 * transfers and the garbage collections are on the clock. Each record runs in a new JVM, so that the stream's code has
 * seen no other.
 */
public final class Lists {
    private static final String DEFAULT_SIZE = "8000000";

    private enum Kind {
        /** The README's. */
        TRADE,
        /** Nested, and with padding. */
        PARTICLE,
        /** 48 bytes, of every width. */
        ORDER
    }

    private Lists() {}

    /** Takes the number of records, or nothing. */
    public static void main(String[] arguments) throws IOException, InterruptedException {
        if (arguments.length > 1 || !Arrays.stream(arguments).allMatch(size -> size.matches("[1-9][0-9]{0,7}"))) {
            System.err.println("Arguments: [RECORDS], under 100 million (default: " + DEFAULT_SIZE + ")");
            System.exit(1);
        }
        String size = arguments.length == 0 ? DEFAULT_SIZE : arguments[0];
        System.out.printf(
                "%-16s %8s %8s %6s %8s %10s%n", "median in ms", "Merapi", "stream", "ratio", "of alone", "first call");
        for (Kind kind : Kind.values())
            NewJvm.run(Child.class, Map.of(), kind.name(), size).forEach(System.out::println);
    }

    /** Prints the two rows of one record. All values are small multiples of a quarter, so sums are exact in any order. */
    static final class Child {
        private static final int KEYS = 100_000;

        private record Trade(int account, float price, long quantity) {
            double value() {
                return (double) price * quantity;
            }
        }

        private record Point(float x, float y, float z) {}

        private record Particle(Point place, double mass, int cell) {}

        private record Order(
                long id,
                long customer,
                double price,
                double tax,
                int day,
                int units,
                short shop,
                byte state,
                boolean paid) {}

        private final Context device;
        private final Kind kind;
        private final int size;
        private final SplittableRandom random = new SplittableRandom(1);

        private Child(Context device, Kind kind, int size) {
            this.device = device;
            this.kind = kind;
            this.size = size;
        }

        public static void main(String[] arguments) {
            try (Context device = Context.open()) {
                Child child = new Child(device, Kind.valueOf(arguments[0]), Integer.parseInt(arguments[1]));
                switch (child.kind) {
                    case TRADE -> child.trades();
                    case PARTICLE -> child.particles();
                    case ORDER -> child.orders();
                }
            }
        }

        private void trades() {
            List<Trade> list = listOf(() -> new Trade(random.nextInt(KEYS), quarters(), random.nextInt(20)));
            sum(
                    Trade.class,
                    list,
                    all -> all.filter(t -> t.quantity() > 10).map(Trade::value).reduce(0.0, Double::sum),
                    () -> list.parallelStream()
                            .filter(t -> t.quantity() > 10)
                            .mapToDouble(Trade::value)
                            .reduce(0, Double::sum));
            sort(Trade.class, list, all -> all.sortBy(Trade::account), Comparator.comparingInt(Trade::account));
        }

        private void particles() {
            List<Particle> list = listOf(() ->
                    new Particle(new Point(quarters(), quarters(), quarters()), quarters(), random.nextInt(KEYS)));
            sum(
                    Particle.class,
                    list,
                    all -> all.filter(p -> p.place().z() > 50)
                            .map(Particle::mass)
                            .reduce(0.0, Double::sum),
                    () -> list.parallelStream()
                            .filter(p -> p.place().z() > 50)
                            .mapToDouble(Particle::mass)
                            .reduce(0, Double::sum));
            sort(Particle.class, list, all -> all.sortBy(Particle::cell), Comparator.comparingInt(Particle::cell));
        }

        private void orders() {
            List<Order> list = listOf(() -> new Order(
                    random.nextLong(),
                    random.nextLong(KEYS),
                    quarters(),
                    quarters(),
                    random.nextInt(365),
                    random.nextInt(20),
                    (short) random.nextInt(),
                    (byte) random.nextInt(),
                    random.nextBoolean()));
            sum(
                    Order.class,
                    list,
                    all -> all.filter(Order::paid)
                            .map(o -> o.price() * o.units() + o.tax())
                            .reduce(0.0, Double::sum),
                    () -> list.parallelStream()
                            .filter(Order::paid)
                            .mapToDouble(o -> o.price() * o.units() + o.tax())
                            .reduce(0, Double::sum));
            sort(Order.class, list, all -> all.sortBy(Order::customer), Comparator.comparingLong(Order::customer));
        }

        private float quarters() {
            return random.nextInt(400) / 4f;
        }

        private <T> List<T> listOf(Supplier<T> next) {
            List<T> list = new ArrayList<>(size);
            for (int i = 0; i < size; i++) list.add(next.get());
            return list;
        }

        private <T> void sum(Class<T> type, List<T> list, Function<DeviceVector<T>, Double> sum, Supplier<?> stream) {
            compare("sum", 10, 11, type, list, sum, stream, stream.get());
        }

        private <T> void sort(Class<T> type, List<T> list, Consumer<DeviceVector<T>> sort, Comparator<T> order) {
            Function<DeviceVector<T>, List<T>> sorted = all -> {
                sort.accept(all);
                return all.toList();
            };
            // On many cores the JDK's parallel sort does not keep equal elements in order, so it cannot be the
            // reference.
            List<T> expected = list.stream().sorted(order).toList();
            compare(
                    "sort",
                    1,
                    3,
                    type,
                    list,
                    sorted,
                    () -> list.parallelStream().sorted(order).toList(),
                    expected);
        }

        /** Each side has its rounds to itself, so that it pays for its own garbage. */
        private <T> void compare(
                String work,
                int warmUps,
                int rounds,
                Class<T> type,
                List<T> list,
                Function<DeviceVector<T>, ?> onDevice,
                Supplier<?> stream,
                Object expected) {
            long[] theirs = new long[warmUps + rounds];
            long[] ours = new long[theirs.length];
            long[] uploads = new long[theirs.length];
            for (int i = 0; i < theirs.length; i++) {
                long start = System.nanoTime();
                var _ = stream.get();
                theirs[i] = System.nanoTime() - start;
            }
            for (int i = 0; i < ours.length; i++) {
                long start = System.nanoTime();
                Object result;
                try (DeviceVector<T> vector = DeviceVector.of(device, type, list)) {
                    uploads[i] = System.nanoTime() - start;
                    result = onDevice.apply(vector);
                }
                ours[i] = System.nanoTime() - start;
                boolean checked = i == 0 || i == ours.length - 1;
                if (checked && !result.equals(expected)) throw new IllegalStateException("the " + work + " is wrong");
            }
            System.out.printf(
                    Locale.ROOT,
                    "%-16s %8.1f %8.1f %6.2f %8.1f %10.0f%n",
                    kind.name().toLowerCase(Locale.ROOT) + " " + work,
                    median(ours, warmUps),
                    median(theirs, warmUps),
                    median(theirs, warmUps) / median(ours, warmUps),
                    median(uploads, warmUps),
                    ours[0] / 1e6);
        }

        private static double median(long[] nanos, int warmUps) {
            long[] warm = Arrays.stream(nanos).skip(warmUps).sorted().toArray();
            return warm[warm.length / 2] / 1e6;
        }
    }
}
