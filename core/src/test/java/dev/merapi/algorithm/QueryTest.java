package dev.merapi.algorithm;

import static dev.merapi.algorithm.Cases.assertHolds;
import static dev.merapi.testing.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.merapi.error.ErrorCode;
import dev.merapi.internal.runtime.RuntimeContext;
import dev.merapi.internal.runtime.device.Counters;
import dev.merapi.kernel.DeviceBiConsumer;
import dev.merapi.kernel.DeviceComparator;
import dev.merapi.kernel.DeviceFunction;
import dev.merapi.runtime.Context;
import dev.merapi.testing.OnEveryDevice;
import java.util.Arrays;
import java.util.Comparator;
import java.util.DoubleSummaryStatistics;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The stages that do not fuse, and the statistics, beside the JDK's streams. */
class QueryTest {
    record Row(int key, int place) {}

    record Wide(long a, long b, long c, long d, int key) {}

    private static List<Row> rows(int size, int keys) {
        int[] random = Cases.random(size, keys);
        return IntStream.range(0, size).mapToObj(i -> new Row(random[i], i)).toList();
    }

    private static <T> DeviceVector<T> upload(Context context, Class<T> type, List<T> elements) {
        return DeviceVector.of(context, type, elements);
    }

    static void assertDistinct(Context context, List<Row> rows) {
        Set<Integer> seen = new HashSet<>();
        try (DeviceVector<Row> data = upload(context, Row.class, rows)) {
            assertHolds(
                    rows.stream()
                            .filter(row -> row.place % 5 > 0 && seen.add(row.key))
                            .toList(),
                    data.filter(row -> row.place % 5 > 0).distinctBy(Row::key),
                    "distinct");
        }
    }

    @OnEveryDevice
    void distinctKeepsTheFirstOfEachKeyInOrder(Context context) {
        for (int size : Cases.fewSizes(context)) assertDistinct(context, rows(size, size + 1));
        assertDistinct(context, rows(Cases.large(context), 3));
    }

    static void assertJoins(Context context, List<Row> left, List<Row> right) {
        Map<Integer, List<Row>> byKey = right.stream().collect(Collectors.groupingBy(Row::key));
        List<Row> outer = left.stream()
                .filter(l -> l.place % 7 > 0)
                .flatMap(l -> byKey.getOrDefault(l.key, List.of(new Row(0, -1))).stream()
                        .map(r -> new Row(l.place, r.place)))
                .toList();
        try (DeviceVector<Row> all = upload(context, Row.class, left);
                DeviceVector<Row> b = upload(context, Row.class, right)) {
            DeviceStream<Row> a = all.filter(l -> l.place % 7 > 0);
            assertHolds(
                    outer,
                    a.leftJoin(b, Row::key, Row::key, (l, r) -> new Row(l.place, r == null ? -1 : r.place)),
                    "left join");
            assertHolds(
                    outer.stream().filter(pair -> pair.place >= 0).toList(),
                    a.join(
                            b.map(r -> new Wide(0, r.place, 0, 0, r.key)),
                            Row::key,
                            Wide::key,
                            (l, r) -> new Row(l.place, (int) r.b)),
                    "join");
        }
    }

    @OnEveryDevice
    void joinsKeepTheOrderOfANestedLoop(Context context) {
        List<Row> left = rows(Cases.large(context) / 4, 300);
        List<Row> unique =
                IntStream.range(0, 200).mapToObj(i -> new Row(250 - i, i)).toList();
        for (List<Row> right : List.of(unique, rows(400, 250), List.<Row>of())) assertJoins(context, left, right);
        assertJoins(context, left, List.of(new Row(7, 0), new Row(8, 1), new Row(7, 2)));
        List<Row> apart = List.of(new Row((int) GroupTest.APART, 1), new Row(0, 2), new Row(5, 3));
        for (List<Row> right : List.of(apart, apart.reversed(), apart.subList(0, 1), apart.subList(1, 2)))
            assertJoins(context, apart, right);
        assertJoins(context, List.of(), rows(400, 250));
        assertJoins(context, rows(3, 1), rows(Cases.large(context) / 2, 1));
    }

    /** Each table has another seed, so its keys collide in other ways. */
    @OnEveryDevice
    void aJoinFindsEveryKeyWhicheverCollide(Context context) {
        int[] keys = IntStream.range(0, 64).map(i -> 3 * i).toArray();
        try (DeviceVector<Integer> right = DeviceVector.of(context, keys)) {
            DeviceRange<Integer> left =
                    DeviceRange.counting(context, 3L * keys.length).map(Long::intValue);
            for (int round = 0; round < 60; round++)
                assertArrayEquals(
                        keys, left.join(right, x -> x, x -> x, (_, r) -> r).toIntArray());
        }
    }

    @OnEveryDevice
    void aJoinMayOverwriteItsRightSide(Context context) {
        int count = Cases.large(context) / 4;
        DeviceRange<Integer> left = DeviceRange.tabulate(context, count, i -> count - 1 - i.intValue());
        try (DeviceVector<Wide> right =
                left.map(x -> new Wide(0, 0, 0, 0, count - 1 - x)).toVector()) {
            assertEquals(count, left.join(right, x -> x, Wide::key, (_, r) -> r).compactTo(right));
            assertArrayEquals(left.toIntArray(), right.map(Wide::key).toIntArray());
        }
    }

    @OnEveryDevice
    void aJoinTooLargeToStoreIsCountedAndRefusedWithItsSize(Context context) {
        assumeFalse(Cases.isSimulated(context), "the simulator is too slow for a million rows");
        DeviceRange<Long> million = DeviceRange.counting(context, 1_000_000);
        DeviceStream<Long> pairs = million.join(million, _ -> 1, _ -> 1, (a, b) -> a * 1_000_000 + b);
        assertEquals(1_000_000_000_000L, pairs.count());
        assertEquals(
                List.of(999_999_999_998L, 999_999_999_999L),
                pairs.skip(999_999_999_998L).toList());
        assertRefused(ErrorCode.OUT_OF_MEMORY, pairs::toVector, "no room for 1000000000000 elements of long");
        assertRefused(ErrorCode.OUT_OF_MEMORY, pairs::toList, "no room for 1000000000000 elements of long");
    }

    @OnEveryDevice
    void aStageThatCannotStoreItsResultsNamesTheirNumber(Context shared) {
        assumeFalse(Cases.isSimulated(shared), "the simulator is too slow for millions of rows");
        try (Context context = Context.open(shared.device())) {
            context.pool().setLimit(8 << 20);
            DeviceStream<Long> limited = DeviceRange.counting(context, 4_000_000)
                    .filter(i -> i % 7 != 0)
                    .limit(3_000_001);
            assertRefused(
                    ErrorCode.OUT_OF_MEMORY, limited::toList, "no room for 3000001 elements of long: cannot allocate");
            DeviceStream<Integer> expanded = DeviceRange.counting(context, 1000).<Integer>mapMulti((_, results) -> {
                for (int i = 0; i < 3001; i++) results.accept(i);
            });
            assertRefused(
                    ErrorCode.OUT_OF_MEMORY, expanded::toList, "no room for 3001000 elements of int: cannot allocate");
        }
    }

    @OnEveryDevice
    void keysOfTwoTypesAreRefused(Context context) {
        DeviceRange<Long> numbers = DeviceRange.counting(context, 3);
        assertRefused(
                ErrorCode.UNSUPPORTED_TYPE,
                () -> numbers.join(numbers, a -> a, Long::intValue, Long::sum).count(),
                "long",
                "int");
    }

    @OnEveryDevice
    void mapMultiGivesAnyNumberOfResultsInOrder(Context context) {
        DeviceBiConsumer<Row, Consumer<Row>> steps = (row, out) -> {
            for (int i = 0; i < row.key; i++) out.accept(new Row(row.place, i));
            if (row.key == 2) out.accept(row);
        };
        for (int size : List.of(0, Cases.large(context) / 4)) {
            List<Row> rows = rows(size, 4);
            try (DeviceVector<Row> data = upload(context, Row.class, rows)) {
                assertHolds(rows.stream().<Row>mapMulti(steps::accept).toList(), data.mapMulti(steps), "mapMulti");
            }
        }
    }

    @OnEveryDevice
    void sortedSkipAndLimitCompose(Context context) {
        List<Row> rows = rows(Cases.isSimulated(context) ? 700 : 70_001, 500);
        List<Row> sorted =
                rows.stream().sorted(Comparator.comparingInt(Row::key)).toList();
        try (DeviceVector<Row> data = upload(context, Row.class, rows)) {
            DeviceStream<Row> stream = data.sorted(DeviceComparator.comparing(Row::key));
            for (long count : new long[] {0, 7, rows.size(), Long.MAX_VALUE}) {
                assertHolds(
                        sorted.stream().skip(3).limit(count).toList(),
                        stream.skip(3).limit(count),
                        "skip, limit");
                assertHolds(
                        sorted.stream()
                                .filter(row -> row.key > 400)
                                .limit(count)
                                .skip(3)
                                .toList(),
                        stream.filter(row -> row.key > 400).limit(count).skip(3),
                        "filter, limit, skip");
            }
            assertHolds(List.of(), stream.skip(Long.MAX_VALUE).limit(1), "nothing");
            assertEquals(Optional.of(sorted.getFirst()), stream.findFirst());
            assertHolds(rows, data, "the input");
            assertRefused(ErrorCode.INVALID_SIZE, () -> data.limit(-1), "limit");
            assertRefused(ErrorCode.UNSUPPORTED_TYPE, () -> data.sorted().toList(), "natural order");
        }
    }

    @OnEveryDevice
    void aSmallLimitAfterASortStoresLittle(Context context) {
        assumeFalse(Cases.isSimulated(context), "the simulator is too slow for an input that is worth sampling");
        DeviceRange<Long> numbers = DeviceRange.counting(context, 1 << 22).reversed();
        Counters before = RuntimeContext.of(context).counters();
        assertEquals(List.of(0L, 1L, 2L), numbers.sorted().limit(3).toList());
        assertThat(RuntimeContext.of(context).counters().since(before).scratchBytes())
                .isLessThan(numbers.size());
    }

    @OnEveryDevice
    void limitAndFindFirstStopEarlyThroughEveryStage(Context context) {
        assumeFalse(Cases.isSimulated(context), "the simulator is too slow for a search's first window");
        DeviceRange<Long> endless = DeviceRange.counting(context, 1L << 50);
        DeviceStream<Long> rare = endless.filter(i -> i % 50_000 == 7);
        assertEquals(List.of(50_007L, 100_007L), rare.skip(1).limit(2).toList());
        DeviceStream<Long> staged = rare.<Long>mapMulti((i, out) -> {
                    out.accept(i / 100_000);
                    out.accept(-1L);
                })
                .distinct()
                .join(DeviceRange.counting(context, 9), i -> i, i -> i / 2, (_, right) -> right);
        assertEquals(List.of(0L, 1L, 2L), staged.limit(3).toList());
        assertEquals(Optional.of(4L), staged.filter(i -> i > 3).findFirst());
    }

    @OnEveryDevice
    void aStageThatIsReadTwiceIsComputedOnce(Context context) {
        try (DeviceVector<Row> data = upload(context, Row.class, rows(100, 500))) {
            Supplier<DeviceStream<Row>> sorted = () -> data.sorted(DeviceComparator.comparing(Row::key));
            DeviceStream<Row> shared = sorted.get();
            long[] launches = new long[2];
            for (int i = 0; i < launches.length; i++) {
                Counters before = RuntimeContext.of(context).counters();
                DeviceStream<Row> right = i == 0 ? shared : sorted.get();
                assertEquals(
                        100,
                        shared.join(right, Row::place, Row::place, (a, _) -> a).count());
                launches[i] =
                        RuntimeContext.of(context).counters().since(before).launches();
            }
            assertThat(launches[0]).isLessThan(launches[1]);
        }
    }

    @OnEveryDevice
    void anExactSumThrowsOnlyIfItsTotalDoesNotFit(Context context) {
        DeviceRange<Long> indices = DeviceRange.counting(context, 1001);
        DeviceFunction<Long, DeviceFunction<Long, Long>> ending =
                last -> i -> i < 500 ? Long.MAX_VALUE : i < 1000 ? Long.MIN_VALUE : last;
        assertEquals(Long.MIN_VALUE, indices.sumExact(ending.apply(Long.MIN_VALUE + 500)));
        assertThat(assertThrows(ArithmeticException.class, () -> indices.sumExact(ending.apply(Long.MIN_VALUE + 499))))
                .hasMessageContaining("-9223372036854775809");
        assertRefused(ErrorCode.UNSUPPORTED_TYPE, () -> indices.sumExact(i -> i / 2.0), "double");
    }

    @OnEveryDevice
    void statisticsAreTheJdksAlsoAtTheEdges(Context context) {
        double infinite = Double.POSITIVE_INFINITY;
        for (double[] numbers : List.of(
                new double[0],
                new double[] {-0.0},
                new double[] {3, Double.NaN, 1},
                new double[] {infinite, 1},
                new double[] {infinite, 1, -infinite},
                new double[] {Double.MAX_VALUE, Double.MAX_VALUE},
                IntStream.range(0, 1000).mapToDouble(_ -> 0.1).toArray())) {
            try (DeviceVector<Double> data = DeviceVector.of(context, numbers)) {
                DoubleSummaryStatistics expected = Arrays.stream(numbers).summaryStatistics();
                assertThat(data.summaryStatistics(x -> x)).hasToString(expected.toString());
                assertEquals(expected.getSum(), data.sum(x -> x));
            }
        }
    }

    @OnEveryDevice
    void quantilesLieOnTheLineBetweenTheirNeighbours(Context context) {
        try (DeviceVector<Double> data =
                DeviceVector.of(context, new double[] {40, Double.NEGATIVE_INFINITY, 10, 20, 20})) {
            assertArrayEquals(
                    new double[] {40, Double.NEGATIVE_INFINITY, 10, 15, 20, 30},
                    data.quantiles(x -> x, 1, 0.125, 0.25, 0.375, 0.6, 0.875));
            assertArrayEquals(new double[] {Double.NaN}, data.slice(0, 0).quantiles(x -> x, 0.5));
            assertRefused(ErrorCode.INVALID_VALUE, () -> data.quantiles(x -> x, 0.5, 50), "50");
        }
    }
}
