package dev.merapi.benchmarks;

import dev.merapi.algorithm.DeviceVector;
import dev.merapi.algorithm.Histograms;
import dev.merapi.algorithm.Keyed;
import dev.merapi.kernel.DevicePtr;
import dev.merapi.runtime.Context;
import dev.merapi.runtime.Grid;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.BooleanSupplier;

/**
 * What calls 11 to 30 of a new JVM take, beside the same call once HotSpot has compiled it. Each case has a JVM of its
 * own, which makes no other call, and finds its kernels in the disk cache. A time includes the wait for the queue.
 */
public final class EarlyCalls {
    private static final List<String> CASES = List.of(
            "launch",
            "zip",
            "map_to_vector",
            "reduce",
            "filter_map_reduce",
            "scan",
            "filter",
            "histogram",
            "reduce_by_key",
            "sort",
            "sort_pairs",
            "sort_comparator",
            "map_records",
            "reduce_records",
            "sort_records");

    private EarlyCalls() {}

    /** Takes the number of JVMs to start for each median, and then perhaps the names of some cases. */
    public static void main(String[] arguments) throws IOException, InterruptedException {
        List<String> names = arguments.length > 1 ? List.of(arguments).subList(1, arguments.length) : CASES;
        if (!CASES.containsAll(names) || (arguments.length > 0 && !arguments[0].matches("[1-9][0-9]?"))) {
            System.err.println(
                    "Arguments: [ROUNDS [CASE]...], with 1 to 99 rounds (default: 3), and cases of " + CASES);
            System.exit(1);
        }
        int rounds = arguments.length > 0 ? Integer.parseInt(arguments[0]) : 3;
        String row = "%-20s %14s %14s %10s %12s%n";
        System.out.printf(row, "case, in us", "early, median", "early, mean", "warm", "median-warm");
        for (String name : names) {
            List<String> _ = NewJvm.run(Child.class, Map.of(), name, "compile");
            List<List<String>> runs = new ArrayList<>();
            for (int round = 0; round < rounds; round++)
                runs.add(NewJvm.run(Child.class, Map.of(), name).reversed());
            double early = median(runs, 2);
            double warm = median(runs, 0);
            System.out.printf(row, name, text(early), text(median(runs, 1)), text(warm), text(early - warm));
        }
    }

    private static double median(List<List<String>> runs, int line) {
        return runs.stream()
                .mapToDouble(run -> Double.parseDouble(run.get(line)))
                .sorted()
                .toArray()[runs.size() / 2];
    }

    private static String text(double micros) {
        return String.format(Locale.ROOT, "%.1f", micros);
    }

    /** Prints the three times of one case. With a second argument, it only compiles the kernels. */
    static final class Child {
        private static final int SIZE = 1 << 16;
        private static final long SUM = (long) SIZE * (SIZE - 1) / 2;
        private static final int SKIPPED = 10;
        private static final int EARLY = 20;
        private static final long WARM_UP_NANOS = 1_500_000_000;
        private static final int WARM = 101;

        private record Item(int id, float weight) {}

        private record Case(Runnable call, BooleanSupplier isRight) {}

        private final Context gpu;
        private long result;

        private Child(Context gpu) {
            this.gpu = gpu;
        }

        public static void main(String[] arguments) {
            try (Context gpu = Context.open()) {
                Child child = new Child(gpu);
                Case chosen = child.prepare(arguments[0]);
                double[] _ = child.times(chosen, SKIPPED);
                double[] early = child.times(chosen, EARLY);
                long end = System.nanoTime() + (arguments.length > 1 ? 0 : WARM_UP_NANOS);
                double[] warm;
                do warm = child.times(chosen, WARM);
                while (System.nanoTime() < end);
                if (!chosen.isRight().getAsBoolean()) throw new IllegalStateException("the result is wrong");
                System.out.println(early[EARLY / 2]);
                System.out.println(Arrays.stream(early).sum() / EARLY);
                System.out.println(warm[WARM / 2]);
            }
        }

        /** In ascending order. */
        private double[] times(Case chosen, int calls) {
            double[] micros = new double[calls];
            for (int i = 0; i < calls; i++) {
                long start = System.nanoTime();
                chosen.call().run();
                gpu.queue().finish();
                micros[i] = (System.nanoTime() - start) / 1e3;
            }
            Arrays.sort(micros);
            return micros;
        }

        private Case prepare(String name) {
            int[] permutation = new int[SIZE];
            for (int i = 0; i < SIZE; i++) permutation[i] = (i * 40503) & (SIZE - 1);
            int last = permutation[SIZE - 1];
            DeviceVector<Integer> x = DeviceVector.of(gpu, permutation);
            DeviceVector<Integer> y = DeviceVector.allocate(gpu, int.class, SIZE);
            return switch (name) {
                case "launch" -> {
                    DevicePtr<Integer> in = x.pointer();
                    DevicePtr<Integer> out = y.pointer();
                    yield new Case(
                            () -> gpu.queue()
                                    .launch(Grid.of(SIZE), t -> out.set(t.globalIndex(), in.get(t.globalIndex()))),
                            () -> y.last() == last);
                }
                case "zip" -> new Case(() -> x.zip(y, Math::max).copyTo(y), () -> y.last() == last);
                case "map_to_vector" ->
                    new Case(() -> takeSize(x.map(a -> a + 1L).toVector()), () -> result == SIZE);
                case "reduce" -> new Case(() -> result = x.reduce(0, Integer::sum), () -> result == SUM);
                case "filter_map_reduce" ->
                    new Case(
                            () -> result =
                                    x.filter(a -> a % 2 == 1).map(a -> 4L * a).reduce(0L, Long::sum),
                            () -> result == (long) SIZE * SIZE);
                case "scan" -> new Case(() -> x.inclusiveScan(Integer::sum, y), () -> y.last() == SUM);
                case "filter" ->
                    new Case(() -> takeSize(x.filter(a -> a % 2 == 1).toVector()), () -> result == SIZE / 2);
                case "histogram" -> {
                    DeviceVector<Long> bins = DeviceVector.allocate(gpu, long.class, 256);
                    yield new Case(() -> Histograms.even(x, 0, SIZE, bins), () -> bins.last() == SIZE / 256);
                }
                case "reduce_by_key" -> {
                    DeviceVector<Integer> keys = DeviceVector.allocate(gpu, int.class, SIZE);
                    DeviceVector<Integer> sums = DeviceVector.allocate(gpu, int.class, SIZE);
                    yield new Case(
                            () -> result = Keyed.reduceRuns(keys, x, Integer::sum, y, sums),
                            () -> result == 1 && sums.first() == SUM);
                }
                case "sort" -> new Case(x::sort, () -> x.last() == SIZE - 1);
                case "sort_pairs" -> new Case(() -> Keyed.sort(x, y), () -> x.last() == SIZE - 1);
                case "sort_comparator" -> new Case(() -> x.sort((a, b) -> Integer.compare(b, a)), () -> x.last() == 0);
                default -> onRecords(name, permutation);
            };
        }

        private Case onRecords(String name, int[] ids) {
            List<Item> list = new ArrayList<>();
            for (int id : ids) list.add(new Item(id, 1));
            DeviceVector<Item> items = DeviceVector.of(gpu, Item.class, list);
            return switch (name) {
                case "map_records" ->
                    new Case(
                            () -> takeSize(items.map(item -> new Item(item.id(), 2 * item.weight()))
                                    .toVector()),
                            () -> result == SIZE);
                case "reduce_records" ->
                    new Case(
                            () -> result = items.reduce(
                                            new Item(0, 0),
                                            (a, b) -> new Item(a.id() + b.id(), a.weight() + b.weight()))
                                    .id(),
                            () -> result == SUM);
                default ->
                    new Case(() -> items.sortBy(Item::id), () -> items.last().id() == SIZE - 1);
            };
        }

        private void takeSize(DeviceVector<?> made) {
            try (made) {
                result = made.size();
            }
        }
    }
}
