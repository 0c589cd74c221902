package dev.merapi.algorithm;

import static dev.merapi.algorithm.Cases.assertGives;
import static dev.merapi.algorithm.Cases.assertHolds;
import static dev.merapi.kernel.DeviceComparator.comparing;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.merapi.algorithm.LargeElementsTest.Four;
import dev.merapi.internal.driver.DeviceInfo;
import dev.merapi.kernel.DeviceComparator;
import dev.merapi.runtime.Context;
import dev.merapi.testing.OnEveryDevice;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Orders that are made with {@code thenComparing}. Which of them get a radix sort is the subject of OrderingTest. */
@SuppressWarnings("BoxingComparator") // the JDK's chains mirror the device's
class ChainSortTest {
    /** No order looks at the id, so that stability shows. */
    record Sale(long cents, float weight, short store, boolean paid, int id) {}

    record Crate(Four first, Four second, Sale sale) {}

    private static final float[] WEIGHTS = {Float.NaN, -0f, 0f, -1.5f, 2, Float.NEGATIVE_INFINITY};

    private static final DeviceComparator<Sale> NARROW = comparing(Sale::store)
            .thenComparing(comparing(Sale::weight).reversed())
            .thenComparing(Sale::paid)
            .reversed();
    private static final Comparator<Sale> JDK_NARROW = Comparator.comparing(Sale::store)
            .thenComparing(Sale::weight, Comparator.reverseOrder())
            .thenComparing(Sale::paid)
            .reversed();

    private static final DeviceComparator<Sale> WIDE =
            comparing(Sale::store).reversed().thenComparing(Sale::paid).thenComparing(Sale::cents);
    private static final Comparator<Sale> JDK_WIDE = Comparator.comparing(Sale::store)
            .reversed()
            .thenComparing(Sale::paid)
            .thenComparing(Sale::cents);

    /** Enough for a wide chain to get a radix sort. */
    private static int size(Context context) {
        return Cases.isSimulated(context) ? 600 : context.device().isGpu() ? 1_000_001 : 40_001;
    }

    private static List<Sale> sales(int size) {
        SplittableRandom random = new SplittableRandom(size);
        return IntStream.range(0, size)
                .mapToObj(id -> new Sale(
                        random.nextLong(-5, 5) * 50,
                        WEIGHTS[random.nextInt(WEIGHTS.length)],
                        (short) random.nextInt(-3, 4),
                        random.nextBoolean(),
                        id))
                .toList();
    }

    private static List<Crate> crates(int size) {
        return sales(size).stream()
                .map(sale -> new Crate(Four.of(sale.id()), Four.of(1), sale))
                .toList();
    }

    private static <T> List<T> sorted(List<T> values, Comparator<T> order) {
        return values.stream().sorted(order).toList();
    }

    @OnEveryDevice
    void aChainOfSeveralWordsSortsAsTheJdksDoes(Context context) {
        List<Sale> sales = sales(size(context));
        try (var vector = DeviceVector.of(context, Sale.class, sales)) {
            vector.sort(WIDE);
            assertHolds(sorted(sales, JDK_WIDE), vector, "sort");
        }
    }

    @Test
    void whatIsComposedFromASortTakesChains() {
        SpareCpu.asItIs().run(_ -> {}, context -> {
            List<Sale> sales = sales(size(context));
            int[] offsets = {0, 1, 100, 200, 5_000, 30_000, sales.size()};
            try (var vector = DeviceVector.of(context, Sale.class, sales);
                    var starts = DeviceVector.of(context, offsets)) {
                assertGives(
                        sales.stream()
                                .sorted(JDK_NARROW)
                                .map(sale -> (long) sale.id())
                                .toList(),
                        vector.argsort(NARROW),
                        "argsort");
                Segments.sort(vector, starts, WIDE);
                assertHolds(
                        IntStream.range(1, offsets.length)
                                .mapToObj(i -> sales.subList(offsets[i - 1], offsets[i]))
                                .flatMap(segment -> segment.stream().sorted(JDK_WIDE))
                                .toList(),
                        vector,
                        "segments");
            }
        });
    }

    @OnEveryDevice
    void largeElementsFollowTheirKeys(Context context) {
        assumeTrue(
                !context.device().id().startsWith("opencl") || context.device().isGpu(), "it has cpu's kernels");
        List<Crate> crates = crates(size(context) / 4);
        DeviceComparator<Crate> order = comparing(Crate::sale, WIDE);
        Comparator<Crate> jdk = Comparator.comparing(Crate::sale, JDK_WIDE);
        try (var vector = DeviceVector.of(context, Crate.class, crates)) {
            assertEquals(
                    Collections.min(crates, jdk),
                    vector.min(order).orElseThrow().value());
            vector.sort(order);
            assertHolds(sorted(crates, jdk), vector, "sort");
        }
    }

    @Test
    void aKeyIsAskedOnlyWhereTheJdkAsks() {
        SpareCpu.asItIs().run(_ -> {}, context -> {
            try (var vector = DeviceVector.of(context, new int[] {21, 0, 12, 10, 13})) {
                vector.sort(DeviceComparator.<Integer, Integer>comparing(x -> x / 10)
                        .thenComparing(x -> 100 / x));
                assertHolds(List.of(0, 13, 12, 10, 21), vector, "0 has no tie");
                Segments.sort(
                        vector,
                        DeviceRange.tabulate(context, 3, i -> i * i),
                        DeviceComparator.<Integer, Integer>comparing(x -> -100 / x)
                                .thenComparing(x -> x));
                assertHolds(List.of(0, 10, 12, 13, 21), vector, "0 is alone in its segment");
            }
        });
    }

    /** In the form for a GPU with no warps, the passes run on after a fault with no wait in between. */
    @Test
    void aFirstKeyThatFaultsLeavesAPermutation() {
        List<Crate> crates = crates(5_000);
        DeviceComparator<Crate> order = DeviceComparator.<Crate, Integer>comparing(
                        crate -> 1_000 / (crate.sale().id() - 700))
                .thenComparing(crate -> crate.sale().cents());
        Stream.of(SpareCpu.asItIs(), SpareCpu.withOnly(Set.of(DeviceInfo.Trait.GPU)))
                .forEach(device -> device.run(_ -> {}, context -> {
                    try (var vector = DeviceVector.of(context, Crate.class, crates)) {
                        assertThrows(ArithmeticException.class, () -> {
                            vector.sort(order);
                            context.queue().finish();
                        });
                        assertEquals(
                                crates,
                                sorted(
                                        vector.toList(),
                                        Comparator.comparing(
                                                crate -> crate.sale().id())));
                    }
                }));
    }

    @Test
    void aFirstKeyThatCapturesTheTargetSeesItAsItWas() {
        int[] values = Cases.random(200_001, 200_001);
        SpareCpu.asItIs().run(_ -> {}, context -> {
            try (var vector = DeviceVector.of(context, values)) {
                vector.sort(DeviceComparator.<Integer, Integer>comparing(x -> vector.get(x) % 100)
                        .thenComparing(x -> (long) x));
                assertHolds(
                        sorted(
                                Cases.boxed(values),
                                Comparator.<Integer>comparingInt(x -> values[x] % 100)
                                        .thenComparing(x -> x)),
                        vector,
                        "by a lookup in itself");
            }
        });
    }
}
