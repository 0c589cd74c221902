package dev.merapi.benchmarks;

import dev.merapi.algorithm.DeviceVector;
import dev.merapi.kernel.DeviceFunction;
import dev.merapi.kernel.DevicePtr;
import dev.merapi.runtime.Context;
import dev.merapi.runtime.Device;
import dev.merapi.runtime.Grid;
import java.io.IOException;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;

/**
 * On the {@code cpu} device, the first call with a new lambda beside a warm call. Each case runs in new JVMs with the
 * disk cache off. A JVM calls four lambdas that do the same, each until it is warm, so the first also pays for loading
 * Merapi's compiler.
 */
public final class NewLambda {
    private static final int JVMS = 3;
    private static final List<String> DEFAULT_SIZES = List.of("16", "20", "24");

    private enum Case {
        INTS_BY_KEY,
        LONGS_BY_KEY,
        RECORDS_BY_KEY,
        INTS_BY_COMPARATOR,
        LONGS_BY_COMPARATOR,
        RECORDS_BY_COMPARATOR,
        SCAN,
        KERNEL
    }

    /** In milliseconds: a lambda's first call, and its fastest. */
    private record Calls(double first, double warm) {}

    private NewLambda() {}

    /** Takes the binary logarithms of the sizes, or nothing. */
    public static void main(String[] arguments) throws IOException, InterruptedException {
        if (!Arrays.stream(arguments).allMatch(size -> size.matches("1[0-9]|2[0-6]"))) {
            System.err.println("Arguments: [LOG2_SIZE...], from 10 to 26 (default: " + DEFAULT_SIZES + ")");
            System.exit(1);
        }
        System.out.printf(
                "%-22s %5s %18s %18s %8s%n", "median (range) in ms", "size", "JVM's first", "later lambda", "warm");
        for (String size : arguments.length == 0 ? DEFAULT_SIZES : List.of(arguments)) {
            for (Case each : Case.values()) measure(each, size);
        }
    }

    private static void measure(Case which, String size) throws IOException, InterruptedException {
        List<Calls> firsts = new ArrayList<>();
        List<Calls> later = new ArrayList<>();
        for (int jvm = 0; jvm < JVMS; jvm++) {
            List<Calls> calls = NewJvm.run(Child.class, Map.of("MERAPI_CACHE", "off"), which.name(), size).stream()
                    .map(line -> line.split(" ", -1))
                    .map(nanos -> new Calls(Long.parseLong(nanos[0]) / 1e6, Long.parseLong(nanos[1]) / 1e6))
                    .toList();
            firsts.add(calls.getFirst());
            later.addAll(calls.subList(1, calls.size()));
        }
        System.out.printf(
                Locale.ROOT,
                "%-22s %5s %18s %18s %8.1f%n",
                which.name().toLowerCase(Locale.ROOT).replace('_', ' '),
                "2^" + size,
                spread(sorted(firsts, Calls::first)),
                spread(sorted(later, Calls::first)),
                sorted(later, Calls::warm)[later.size() / 2]);
    }

    private static double[] sorted(List<Calls> calls, ToDoubleFunction<Calls> part) {
        return calls.stream().mapToDouble(part).sorted().toArray();
    }

    private static String spread(double[] times) {
        return String.format(
                Locale.ROOT, "%.0f (%.0f-%.0f)", times[times.length / 2], times[0], times[times.length - 1]);
    }

    /** Prints for each lambda the nanoseconds of its first call and of its fastest. */
    static final class Child {
        private static final int MIN_CALLS = 3;
        private static final long WARM_NANOS = 1_000_000_000;

        private record Trade(long id, int venue, double price) {}

        private Child() {}

        public static void main(String[] arguments) {
            int size = 1 << Integer.parseInt(arguments[1]);
            try (Context cpu = Context.open(Device.named("cpu"))) {
                run(Case.valueOf(arguments[0]), cpu, size);
            }
        }

        private static void run(Case which, Context cpu, int size) {
            SplittableRandom random = new SplittableRandom(1);
            Supplier<DeviceVector<Integer>> ints =
                    () -> DeviceVector.of(cpu, random.ints(size).toArray());
            Supplier<DeviceVector<Long>> longs =
                    () -> DeviceVector.of(cpu, random.longs(size).toArray());
            Supplier<DeviceVector<Trade>> trades = () ->
                    DeviceVector.of(cpu, Trade.class, trades(random.longs(size).toArray()));
            switch (which) {
                case INTS_BY_KEY ->
                    time(
                            cpu,
                            ints.get(),
                            x -> (long) x,
                            Arrays::sort,
                            List.of(
                                    v -> v.sortBy(x -> x),
                                    v -> v.sortBy(x -> x),
                                    v -> v.sortBy(x -> x),
                                    v -> v.sortBy(x -> x)));
                case LONGS_BY_KEY ->
                    time(
                            cpu,
                            longs.get(),
                            x -> x,
                            Arrays::sort,
                            List.of(
                                    v -> v.sortBy(x -> x),
                                    v -> v.sortBy(x -> x),
                                    v -> v.sortBy(x -> x),
                                    v -> v.sortBy(x -> x)));
                case RECORDS_BY_KEY ->
                    time(
                            cpu,
                            trades.get(),
                            Trade::id,
                            Arrays::sort,
                            List.of(
                                    v -> v.sortBy(x -> x.id),
                                    v -> v.sortBy(x -> x.id),
                                    v -> v.sortBy(x -> x.id),
                                    v -> v.sortBy(x -> x.id)));
                case INTS_BY_COMPARATOR ->
                    time(
                            cpu,
                            ints.get(),
                            x -> (long) x,
                            Arrays::sort,
                            List.of(
                                    v -> v.sort((a, b) -> Integer.compare(a, b)),
                                    v -> v.sort((a, b) -> Integer.compare(a, b)),
                                    v -> v.sort((a, b) -> Integer.compare(a, b)),
                                    v -> v.sort((a, b) -> Integer.compare(a, b))));
                case LONGS_BY_COMPARATOR ->
                    time(
                            cpu,
                            longs.get(),
                            x -> x,
                            Arrays::sort,
                            List.of(
                                    v -> v.sort((a, b) -> Long.compare(a, b)),
                                    v -> v.sort((a, b) -> Long.compare(a, b)),
                                    v -> v.sort((a, b) -> Long.compare(a, b)),
                                    v -> v.sort((a, b) -> Long.compare(a, b))));
                case RECORDS_BY_COMPARATOR ->
                    time(
                            cpu,
                            trades.get(),
                            Trade::id,
                            Arrays::sort,
                            List.of(
                                    v -> v.sort((a, b) -> Long.compare(a.id, b.id)),
                                    v -> v.sort((a, b) -> Long.compare(a.id, b.id)),
                                    v -> v.sort((a, b) -> Long.compare(a.id, b.id)),
                                    v -> v.sort((a, b) -> Long.compare(a.id, b.id))));
                case SCAN ->
                    time(
                            cpu,
                            longs.get(),
                            x -> x,
                            all -> Arrays.parallelPrefix(all, Long::sum),
                            List.of(
                                    v -> v.inclusiveScan((a, b) -> a + b, v),
                                    v -> v.inclusiveScan((a, b) -> a + b, v),
                                    v -> v.inclusiveScan((a, b) -> a + b, v),
                                    v -> v.inclusiveScan((a, b) -> a + b, v)));
                case KERNEL ->
                    time(
                            cpu,
                            longs.get(),
                            x -> x,
                            all -> Arrays.setAll(all, i -> 3 * all[i]),
                            List.of(
                                    v -> launch(cpu, v, x -> 3 * x),
                                    v -> launch(cpu, v, x -> 3 * x),
                                    v -> launch(cpu, v, x -> 3 * x),
                                    v -> launch(cpu, v, x -> 3 * x)));
            }
        }

        /** Made on demand, so that the heap need not hold them. */
        private static List<Trade> trades(long[] ids) {
            return new AbstractList<>() {
                @Override
                public Trade get(int index) {
                    return new Trade(ids[index], index, index * 0.5);
                }

                @Override
                public int size() {
                    return ids.length;
                }
            };
        }

        private static void launch(Context cpu, DeviceVector<Long> vector, DeviceFunction<Long, Long> function) {
            DevicePtr<Long> data = vector.pointer();
            cpu.queue().launch(Grid.of(vector.size()), thread -> {
                long i = thread.globalIndex();
                data.set(i, function.apply(data.get(i)));
            });
        }

        /** The results are checked last, by the elements' keys, so that checking warms nothing. */
        private static <T> void time(
                Context cpu,
                DeviceVector<T> input,
                DeviceFunction<T, Long> key,
                Consumer<long[]> onHost,
                List<Consumer<DeviceVector<T>>> calls) {
            DeviceVector<T> data = input.toVector();
            for (Consumer<DeviceVector<T>> call : calls) {
                List<Long> times = new ArrayList<>();
                for (long begun = System.nanoTime();
                        times.size() < MIN_CALLS || System.nanoTime() - begun < WARM_NANOS; ) {
                    input.copyTo(data);
                    cpu.queue().finish();
                    long start = System.nanoTime();
                    call.accept(data);
                    cpu.queue().finish();
                    times.add(System.nanoTime() - start);
                }
                System.out.println(times.getFirst() + " " + Collections.min(times));
            }
            long[] expected = input.map(key).toVector().toLongArray();
            onHost.accept(expected);
            if (!Arrays.equals(expected, data.map(key).toVector().toLongArray()))
                throw new IllegalStateException("the result is wrong");
        }
    }
}
