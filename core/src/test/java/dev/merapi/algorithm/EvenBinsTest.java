package dev.merapi.algorithm;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.merapi.internal.algorithm.family.Binning;
import dev.merapi.runtime.Context;
import dev.merapi.testing.OnEveryDevice;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The bin of each sample on or beside an edge, against exact arithmetic. The bins are not counted, so they may be many. */
class EvenBinsTest {
    private static final int RANDOM_CASES = Integer.getInteger("merapi.test.bins", 20);

    private record Bins(Number lower, Number upper, int count) {
        private static BigDecimal exact(Number limit) {
            return limit instanceof Long whole ? BigDecimal.valueOf(whole) : new BigDecimal(limit.doubleValue());
        }

        /** It has so many digits that no second rounding can be told from the first. */
        BigDecimal edge(long k) {
            BigDecimal sum = exact(lower)
                    .multiply(BigDecimal.valueOf(count - k))
                    .add(exact(upper).multiply(BigDecimal.valueOf(k)));
            return sum.divide(BigDecimal.valueOf(count), new MathContext(sum.precision() + 100));
        }
    }

    private static final List<Bins> ORDINARY = List.of(
            new Bins(0, 1, 10),
            new Bins(0f, 1f, 256),
            new Bins(0.0, 490.0, 10),
            new Bins(-0.3f, 0.7f, 10),
            new Bins(-0.3, 0.7, 10),
            new Bins(-0.1, 0.1, 6),
            new Bins(-0.0, 0.7f, 64),
            new Bins(-0.5, 9.5, 20),
            new Bins(-5, 0, 100),
            new Bins(1e-300, 3, 3),
            new Bins(-1e-300, 1 << 25, 1 << 25),
            new Bins(16_777_216, 16_777_226, 40),
            new Bins(-(1L << 60) - 1, 0.5, 7),
            new Bins((1L << 60) + 1, (1L << 60) + (1L << 40) + 7, 1000),
            new Bins(-1e19, 1e19, 10),
            new Bins(-1e38, 2e38, 1),
            new Bins(-1e-38, 2e-38, 3),
            new Bins(0, 1, Integer.MAX_VALUE),
            new Bins(-0.7, 123.456, Integer.MAX_VALUE));

    private static List<Bins> cases(Bins... more) {
        List<Bins> all = new ArrayList<>(ORDINARY);
        all.addAll(List.of(more));
        SplittableRandom random = new SplittableRandom(1);
        for (int i = 0; i < RANDOM_CASES; i++) {
            double unit = Math.scalb(i % 3 == 0 ? random.nextDouble(1, 2) : 1, random.nextInt(-40, 40));
            long start = random.nextInt() >> random.nextInt(9, 32);
            long width = 2L + (random.nextInt(1 << 26) >> random.nextInt(27));
            int count = 1 + (random.nextInt(Integer.MAX_VALUE) >> random.nextInt(i % 2 * 20, 31));
            all.add(new Bins(start * unit, (start + width) * unit, count));
        }
        return all;
    }

    /** @param round gives the edge that samples are compared with, numerically */
    private static <N extends Number, E extends Comparable<E>> void check(
            Context context,
            Class<N> type,
            Bins bins,
            Function<BigDecimal, E> round,
            Function<N, E> widen,
            Function<BigDecimal, Stream<N>> around) {
        List<N> samples = IntStream.concat(
                        IntStream.of(-1, 0, 1, bins.count / 2, bins.count - 1, bins.count, bins.count + 1),
                        new SplittableRandom(2).ints(8, 0, bins.count))
                .mapToObj(bins::edge)
                .flatMap(edge -> Stream.concat(around.apply(edge), around.apply(BigDecimal.ZERO)))
                .distinct()
                .toList();
        List<Integer> expected = new ArrayList<>();
        for (N sample : samples) {
            long low = 0;
            long high = bins.count + 1L;
            while (low < high) {
                long middle = (low + high) / 2;
                if (round.apply(bins.edge(middle)).compareTo(widen.apply(sample)) <= 0) low = middle + 1;
                else high = middle;
            }
            if (low > 0 && low <= bins.count) expected.add((int) (low - 1));
        }
        try (DeviceVector<N> vector = DeviceVector.of(context, type, samples)) {
            assertEquals(
                    expected,
                    Binning.even(vector, bins.lower, bins.upper, bins.count).toList(),
                    () -> bins + " of " + samples);
        }
    }

    private static <N> Stream<N> withNeighbours(N x, UnaryOperator<N> down, UnaryOperator<N> up, List<N> special) {
        return Stream.concat(Stream.of(down.apply(x), x, up.apply(x)), special.stream());
    }

    @OnEveryDevice
    void floatEdgesAreRoundedOnce(Context context) {
        for (Bins bins : cases()) {
            check(
                    context,
                    float.class,
                    bins,
                    edge -> edge.floatValue() + 0f,
                    x -> x + 0f,
                    edge -> withNeighbours(
                            edge.floatValue(),
                            Math::nextDown,
                            Math::nextUp,
                            List.of(-0f, Float.NaN, -Float.MAX_VALUE, Float.POSITIVE_INFINITY)));
        }
    }

    @OnEveryDevice
    void doubleEdgesAreRoundedOnce(Context context) {
        for (Bins bins : cases(
                new Bins(-2e-308, 3e-308, 7),
                new Bins(Double.MIN_VALUE, Double.MAX_VALUE, 3),
                new Bins(1L << 53, (1L << 53) + 10, 40))) {
            check(
                    context,
                    double.class,
                    bins,
                    edge -> edge.doubleValue() + 0.0,
                    x -> x + 0.0,
                    edge -> withNeighbours(
                            edge.doubleValue(),
                            Math::nextDown,
                            Math::nextUp,
                            List.of(-0.0, Double.NaN, Double.NEGATIVE_INFINITY, Double.MAX_VALUE)));
        }
    }

    @OnEveryDevice
    void integersMeetExactEdgesWhateverTheLimits(Context context) {
        for (Bins bins : cases(new Bins(0.25, 0.75, 2), new Bins(1e19, 1e20, 2), new Bins(0.5, 0x1p63, 1 << 20))) {
            check(context, long.class, bins, edge -> edge, BigDecimal::valueOf, edge -> {
                long floor = edge.setScale(0, RoundingMode.FLOOR).longValue();
                return Stream.of(floor - 1, floor, floor + 1, Long.MIN_VALUE, Long.MAX_VALUE);
            });
        }
    }

    @OnEveryDevice
    void aSampleOnAnEdgeCountsInTheBinAbove(Context context) {
        long[] fourth = {0, 0, 0, 1, 0, 0, 0, 0, 0, 0};
        try (var floats = DeviceVector.of(context, new float[] {0.3f});
                var doubles = DeviceVector.of(context, new double[] {0.3});
                var edges = DeviceVector.of(
                        context,
                        IntStream.range(0, 10).mapToDouble(i -> 49.0 * i).toArray());
                var counts = DeviceVector.allocate(context, long.class, 10)) {
            Histograms.even(floats, 0, 1, counts);
            assertArrayEquals(fourth, counts.toLongArray());
            Histograms.even(doubles, 0, 1, counts);
            assertArrayEquals(fourth, counts.toLongArray());
            Histograms.even(edges, 0.0, 490.0, counts);
            assertEquals(Collections.nCopies(10, 1L), counts.toList());
        }
    }
}
