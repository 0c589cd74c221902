package dev.merapi.algorithm;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.merapi.internal.algorithm.table.Rows;
import dev.merapi.internal.artifact.Artifact;
import dev.merapi.internal.artifact.Targets;
import dev.merapi.internal.kernel.element.ElementType;
import dev.merapi.kernel.DeviceFunction;
import dev.merapi.kernel.DevicePredicate;
import dev.merapi.runtime.Context;
import dev.merapi.testing.OnEveryDevice;
import dev.merapi.testing.PaperCard;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The short cuts that queries over columns take, on the inputs that rule each out too. */
class TableQueriesTest {
    record Line(long id, BigDecimal price, String note, LocalDate day) {}

    record Total(BigDecimal sum, long count, BigDecimal twice) {
        static Total of(BigDecimal value) {
            return new Total(value, 1, value.add(value));
        }

        Total plus(Total other) {
            return new Total(sum.add(other.sum), count + other.count, twice.add(other.twice));
        }
    }

    private static final BigDecimal HUGE = new BigDecimal(BigInteger.ONE.shiftLeft(110), 2);

    private static void assertSums(Context context, int keys, DeviceFunction<Long, BigDecimal> value) {
        int size = Cases.isSimulated(context) ? 3_000 : 100_003;
        List<Long> rows = LongStream.range(0, size).boxed().toList();
        try (DeviceMap<Long, Total> sums = DeviceRange.counting(context, size)
                .groupBy(i -> i % keys, i -> Total.of(value.apply(i)), Total::plus)) {
            assertEquals(
                    rows.stream().collect(toMap(i -> i % keys, i -> Total.of(value.apply(i)), Total::plus)),
                    sums.toMap());
        }
        assertEquals(
                rows.stream()
                        .filter(i -> i % 3 != 0)
                        .map(i -> Total.of(value.apply(i)))
                        .reduce(Total::plus),
                DeviceRange.counting(context, size)
                        .filter(i -> i % 3 != 0)
                        .map(i -> Total.of(value.apply(i)))
                        .reduce(Total::plus));
    }

    @OnEveryDevice
    void sumsOfDecimalsCarryThroughAllTheirWords(Context context) {
        DeviceFunction<Long, BigDecimal> mixedSigns = i ->
                BigDecimal.valueOf((i * 0x9E3779B97F4A7C15L) >> (i % 5 * 15), 2).multiply(BigDecimal.valueOf(i % 1000));
        for (int keys : new int[] {3, 1_001, 40_000}) assertSums(context, keys, mixedSigns);
    }

    @OnEveryDevice
    void sumsThatAtomicsCannotMakeAreStillTheJvms(Context context) {
        for (int kind = 0; kind < 4; kind++) {
            int own = kind;
            assertSums(context, 7, i -> switch (own) {
                // Zeros of a coarser scale, which are all that one group has; and of a finer one.
                case 0 -> i % 7 == 0 || i % 4 == 0 ? BigDecimal.ZERO : BigDecimal.valueOf(i, 3);
                case 1 -> i == 2_001 ? BigDecimal.valueOf(0, 5) : BigDecimal.valueOf(i, 3);
                case 2 -> BigDecimal.valueOf(i, i == 2_001 ? 1 : 3);
                default -> i % 1000 == 5 ? HUGE : BigDecimal.valueOf(-i, 2);
            });
        }
    }

    @OnEveryDevice
    void aSumPast128BitsThrows(Context context) {
        BigDecimal large = new BigDecimal(BigInteger.ONE.shiftLeft(119));
        DeviceRange<BigDecimal> all = DeviceRange.constant(context, large, 1_000);
        assertThrows(ArithmeticException.class, () -> all.groupBy(_ -> 0, value -> value, BigDecimal::add));
        assertThrows(ArithmeticException.class, () -> all.reduce(BigDecimal::add));
    }

    private static Line line(long id) {
        return new Line(
                id,
                BigDecimal.valueOf(id % 1000, 2),
                "a note that is long, with any end".substring((int) (id % 30)),
                LocalDate.ofEpochDay(id % 4000 - 2000));
    }

    private static DeviceRange<Line> lines(Context context, int size, boolean stored) {
        DeviceRange<Long> ids = DeviceRange.counting(context, size).toVector();
        Stream<DeviceRange<?>> columns = Stream.of(
                ids, ids.map(id -> line(id).price), ids.map(id -> line(id).note), ids.map(id -> line(id).day));
        return Rows.of(
                ElementType.of(Line.class),
                columns.<DeviceRange<?>>map(column -> stored ? column.toVector() : column)
                        .toList());
    }

    @OnEveryDevice
    void theFewRowsThatAFilterLeavesAreAllGrouped(Context context) {
        // Fewer rows are not sampled.
        int size = Cases.isSimulated(context) ? 70_000 : (1 << 23) + 70;
        long sampled = (size / 4096 - 1L) | 1;
        DeviceRange<Line> lines = lines(context, size, false);
        LocalDate first = LocalDate.of(1969, 12, 31);
        // Few; none; many; many that the sample misses; and few that crowd one bin of a GPU, and of a processor.
        for (int kind = 0; kind < 6; kind++) {
            int own = kind;
            DevicePredicate<Line> test = line -> switch (own) {
                case 0 -> line.day.isAfter(first) && line.day.isBefore(first.plusDays(40));
                case 1 -> false;
                case 2 -> line.id % 8 == 0;
                case 3 -> line.id % 8 == 0 && line.id % sampled != 0;
                case 4 -> line.id / 256 % 64 == 9;
                default -> line.id / 8192 % 64 == 3;
            };
            try (DeviceMap<String, BigDecimal> sums =
                    lines.filter(test).groupBy(Line::note, Line::price, BigDecimal::add)) {
                assertEquals(
                        LongStream.range(0, size)
                                .mapToObj(TableQueriesTest::line)
                                .filter(test::test)
                                .collect(toMap(Line::note, Line::price, BigDecimal::add)),
                        sums.toMap());
            }
        }
    }

    @OnEveryDevice
    void aJoinWithAFilteredSideLosesNoMatch(Context context) {
        record Match(long left, long right) {}
        DeviceRange<Line> lines = lines(context, Cases.isSimulated(context) ? 2_000 : 70_000, true);
        List<Line> all = lines.toList();
        // Keys that all differ; that repeat; and that are strings, of a few rows or of none.
        for (int kind = 0; kind < 4; kind++) {
            long every = kind < 2 ? 7 : kind == 2 ? 1_999 : Long.MAX_VALUE;
            long perKey = kind == 1 ? 20 : 1;
            DevicePredicate<Line> chosen = line -> line.id % every == every - 1;
            DeviceFunction<Line, ?> key = kind < 2 ? line -> line.id / perKey : Line::note;
            Map<Object, List<Line>> byKey = all.stream().filter(chosen::test).collect(groupingBy(key::apply));
            assertEquals(
                    all.stream()
                            .flatMap(l -> byKey.getOrDefault(key.apply(l), List.of()).stream()
                                    .map(r -> new Match(l.id, r.id)))
                            .toList(),
                    lines.<Line, Object, Match>join(lines.filter(chosen), key, key, (l, r) -> new Match(l.id, r.id))
                            .toList());
        }
    }

    @Test
    void aKernelLoadsOnlyTheColumnsThatItsLambdasRead() {
        List<Artifact> kernels = new CopyOnWriteArrayList<>();
        try (Context card = PaperCard.open(Targets.nvidia(90), kernels::add)) {
            DeviceRange<Line> lines = lines(card, 100_000, true);
            DeviceVector<Long> out = DeviceVector.allocate(card, long.class, 100_000);
            kernels.clear();
            out.map(id -> id + 1).copyTo(out);
            lines.map(Line::id).copyTo(out);
            lines.map(line -> line.id + line.day.getYear()).copyTo(out);
        }
        int ofOneVector = kernels.getFirst().usage().read().cardinality();
        assertThat(kernels.stream().map(kernel -> kernel.usage().read().cardinality() - ofOneVector))
                .containsExactly(0, 0, 1);
    }
}
