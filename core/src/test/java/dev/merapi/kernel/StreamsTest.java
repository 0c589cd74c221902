package dev.merapi.kernel;

import static dev.merapi.kernel.Differential.assertMatchesJvm;
import static dev.merapi.kernel.Differential.assertThrowsAsJvm;

import dev.merapi.runtime.Context;
import dev.merapi.testing.OnEveryDevice;
import java.util.Arrays;
import java.util.Comparator;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Optional;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** The JDK's streams, made and ended within a kernel. */
class StreamsTest {
    record Point(int x, int y) {}

    /** Shows which functions ran, and in which order. */
    static final class Trace {
        long hash;

        <T> T add(T event) {
            hash = 31 * hash + event.hashCode();
            return event;
        }
    }

    private static final List<Point> CORNERS = List.of(new Point(0, 1), new Point(2, 3), new Point(2, 5));

    @OnEveryDevice
    void rangesGoThroughTheirStages(Context context) {
        assertMatchesJvm(
                context,
                (a, b) -> IntStream.range(a % 9, b % 20)
                                .filter(k -> k % 3 != 0)
                                .mapToLong(k -> (long) k * a)
                                .sum()
                        + IntStream.rangeClosed(a, b).limit(3).map(k -> k * b).sum()
                        + LongStream.range(a, b).limit(7).skip(2).reduce(1, (x, y) -> x * 31 + y)
                        + LongStream.rangeClosed(Long.MAX_VALUE - (a & 3), Long.MAX_VALUE)
                                .mapToInt(k -> (int) k)
                                .asLongStream()
                                .sum());
    }

    @OnEveryDevice
    void sumsOfDoublesAreCompensatedAsTheJdksAre(Context context) {
        assertMatchesJvm(context, (a, b) -> {
            double sum =
                    IntStream.range(0, a & 31).mapToDouble(k -> 0.1 * k / b).sum();
            double mean = DoubleStream.of(1e16, a, -1e16, 0.3).average().orElseThrow();
            double most = IntStream.range(0, b & 3)
                    .asDoubleStream()
                    .map(k -> k / a)
                    .max()
                    .orElse(-1);
            return Double.doubleToLongBits(sum) + 31 * Double.doubleToLongBits(mean) + Double.doubleToLongBits(most);
        });
    }

    @OnEveryDevice
    void eachEndGivesTheJdksResult(Context context) {
        int[] captured = {4, -7, 19, 4, 0};
        assertMatchesJvm(context, (a, b) -> {
            Trace trace = new Trace();
            IntSummaryStatistics all = Arrays.stream(captured, 1, 1 + (a & 3)).summaryStatistics();
            trace.add(all.getSum() + all.getMax() + all.getCount());
            trace.add(Arrays.stream(captured).filter(k -> k > a).min().orElse(99));
            trace.add(LongStream.of(a, b).filter(k -> k > 2).average().orElse(0.5));
            trace.add(IntStream.of(a).filter(k -> k < b).count());
            trace.add(IntStream.empty().reduce(Integer::sum).isPresent());
            trace.add(Arrays.hashCode(
                    IntStream.range(0, 6).map(k -> k * a).skip(1).toArray()));
            trace.add(IntStream.range(0, b & 7).collect(Trace::new, Trace::add, (x, y) -> {}).hash);
            trace.add(CORNERS.stream()
                    .filter(p -> p.y() > a)
                    .max(Comparator.comparingInt(Point::x))
                    .map(Point::y)
                    .orElse(-1));
            trace.add(Stream.of(a, b).map(k -> new Point(k, 1)).toArray(Point[]::new)[a & 1]);
            trace.add(
                    Optional.of(b).filter(k -> k > 0).stream().mapToInt(k -> k).sum());
            return trace.hash;
        });
    }

    @OnEveryDevice
    void functionsRunAsOftenAsInTheJdkAndInItsOrder(Context context) {
        assertMatchesJvm(context, (a, b) -> {
            Trace trace = new Trace();
            trace.add(IntStream.iterate(a, k -> trace.add(k + 3)).limit(b & 3).sum());
            trace.add(IntStream.iterate(1, k -> trace.add(k < (b & 31)), k -> 2 * k)
                    .anyMatch(k -> k == a));
            trace.add(IntStream.range(0, 9)
                    .peek(trace::add)
                    .dropWhile(k -> trace.add(k < a))
                    .takeWhile(k -> k != b)
                    .count());
            trace.add(IntStream.range(0, a & 7).peek(trace::add).skip(b & 3).count());
            trace.add(IntStream.range(0, 4)
                    .flatMap(k -> k == a
                            ? null
                            : IntStream.range(k, 9).peek(trace::add).limit(2))
                    .filter(k -> k > b)
                    .findFirst()
                    .orElse(-1));
            trace.add(IntStream.concat(IntStream.of(1, 2).limit(1), IntStream.generate(() -> trace.add(3)))
                    .limit(a & 3)
                    .allMatch(k -> trace.add(k != b)));
            IntStream.range(0, a & 3).boxed().forEachOrdered(trace::add);
            return trace.hash;
        });
    }

    @OnEveryDevice
    void aMisusedStreamThrowsAsTheJdksDoes(Context context) {
        Differential.Case misuse = (a, b) -> {
            IntStream stream = Arrays.stream(new int[4], a, 3).limit(b);
            return stream.sum()
                    + (b == 2 ? stream.count() : IntStream.range(0, a).max().getAsInt());
        };
        assertThrowsAsJvm(context, 4, 1, misuse);
        assertThrowsAsJvm(context, -1, 1, misuse);
        assertThrowsAsJvm(context, 1, -5, misuse);
        assertThrowsAsJvm(context, 1, 2, misuse);
        assertThrowsAsJvm(context, 0, 1, misuse);
    }
}
