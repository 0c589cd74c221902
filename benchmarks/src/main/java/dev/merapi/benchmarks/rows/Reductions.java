package dev.merapi.benchmarks.rows;

import static dev.merapi.benchmarks.rows.Element.F32;
import static dev.merapi.benchmarks.rows.Element.I32;

import dev.merapi.algorithm.DeviceRange;
import dev.merapi.algorithm.Extremes;
import dev.merapi.algorithm.Searches;
import dev.merapi.kernel.DeviceComparator;
import java.util.function.BiFunction;
import java.util.function.Function;

/** The manual's table "Reductions and searches". No search that stops early finds its match before the end. */
final class Reductions {
    /** Among the sorted ints of every size. */
    private static final int SOUGHT = 1 << 30;

    private Reductions() {}

    static void addTo(Table table) {
        for (Element<?> element : Element.SIZES) sized(table, element);
        reducing(table);
        stoppingEarly(table);
        bisecting(table);
    }

    private static <T> void sized(Table table, Element<T> e) {
        addValue(table, "reduce", e, Shape.RANDOM, in -> in.reduce(e.zero(), e.plus()));
        addValue(
                table,
                "min_element",
                e,
                Shape.RANDOM,
                in -> in.min(e.order()).orElseThrow().index());
        addValue(table, "find_if", e, Shape.LAST_NEGATIVE, in -> in.indexOf(e.isNegative()));
        for (Variant<Shape> sought : Variant.shapes(e)) {
            addSearches(
                    table,
                    "lower_bounds",
                    e,
                    sought,
                    long.class,
                    (sorted, values) -> Searches.lowerBounds(sorted, values, e.order()));
        }
    }

    private static void reducing(Table table) {
        addValue(table, "reduce", F32, Shape.HALVES, in -> in.reduce(0f, Float::sum));
        addValue(
                table,
                "transform_reduce",
                I32,
                Shape.RANDOM,
                in -> in.map(x -> x + x).reduce(0, Integer::sum));
        addValue(
                table,
                "inner_product",
                Shape.RANDOM,
                Shape.OTHER,
                (a, b) -> a.zip(b, (x, y) -> x * y).reduce(0, Integer::sum));
        addValue(
                table,
                "count_if",
                I32,
                Shape.RANDOM,
                in -> in.filter(x -> x < 0).count());
        addValue(
                table,
                "max_element",
                I32,
                Shape.RANDOM,
                in -> in.max(I32.order()).orElseThrow().index());
        addValue(table, "minmax_element", I32, Shape.RANDOM, in -> {
            Extremes<Integer> extremes = in.minMax(I32.order()).orElseThrow();
            return Digest.both(extremes.min().index(), extremes.max().index());
        });
    }

    private static void stoppingEarly(Table table) {
        addValue(table, "all_of", I32, Shape.NOT_NEGATIVE, in -> in.allMatch(x -> x >= 0));
        addValue(table, "any_of", I32, Shape.LAST_NEGATIVE, in -> in.anyMatch(x -> x < 0));
        addValue(table, "none_of", I32, Shape.NOT_NEGATIVE, in -> in.noneMatch(x -> x < 0));
        addValue(
                table,
                "find_first",
                I32,
                Shape.LAST_NEGATIVE,
                in -> in.filter(x -> x < 0).findFirst().orElseThrow());
        addValue(table, "mismatch", Shape.NOT_NEGATIVE, Shape.LAST_NEGATIVE, (a, b) -> a.mismatch(b));
        addValue(table, "equal", Shape.RANDOM, Shape.RANDOM, DeviceRange::contentEquals);
        addValue(table, "is_sorted", I32, Shape.SORTED, in -> Searches.isSorted(in, I32.order()));
        addValue(table, "is_sorted_until", I32, Shape.SORTED, in -> Searches.sortedUntil(in, I32.order()));
        addValue(table, "is_partitioned", I32, Shape.SORTED, in -> Searches.isPartitioned(in, x -> x < 0));
    }

    private static void bisecting(Table table) {
        DeviceComparator<Integer> order = I32.order();
        addValue(table, "partition_point", I32, Shape.SORTED, in -> Searches.partitionPoint(in, x -> x < 0));
        addValue(table, "lower_bound", I32, Shape.SORTED, in -> Searches.lowerBound(in, SOUGHT, order));
        addValue(table, "upper_bound", I32, Shape.SORTED, in -> Searches.upperBound(in, SOUGHT, order));
        addValue(table, "binary_search", I32, Shape.SORTED, in -> Searches.contains(in, SOUGHT, order));
        addValue(
                table,
                "equal_range",
                I32,
                Shape.SORTED,
                in -> Digest.both(Searches.lowerBound(in, SOUGHT, order), Searches.upperBound(in, SOUGHT, order)));
        Variant<Shape> random = Variant.plain(Shape.RANDOM);
        addSearches(
                table,
                "upper_bounds",
                I32,
                random,
                long.class,
                (sorted, values) -> Searches.upperBounds(sorted, values, order));
        addSearches(
                table,
                "binary_searches",
                I32,
                random,
                boolean.class,
                (sorted, values) -> Searches.containsEach(sorted, values, order));
    }

    /** A row that gives the host a value of one input. */
    private static <T> void addValue(
            Table table, String row, Element<T> e, Shape shape, Function<DeviceRange<T>, Object> call) {
        table.add(row, e, t -> {
            var in = t.input(e, shape);
            t.gives(() -> call.apply(in));
        });
    }

    /** The same for two inputs of ints. */
    private static void addValue(
            Table table,
            String row,
            Shape first,
            Shape second,
            BiFunction<DeviceRange<Integer>, DeviceRange<Integer>, Object> call) {
        table.add(row, I32, t -> {
            var a = t.input(I32, first);
            var b = t.input(I32, second);
            t.gives(() -> call.apply(a, b));
        });
    }

    /** A row that seeks many values in a sorted range. */
    private static <T, A> void addSearches(
            Table table,
            String row,
            Element<T> e,
            Variant<Shape> sought,
            Class<A> answer,
            BiFunction<DeviceRange<T>, DeviceRange<T>, DeviceRange<A>> search) {
        table.add(row, e, sought.suffix(), t -> {
            var sorted = t.input(e, Shape.SORTED);
            var values = t.input(e, sought.kind());
            t.writes(answer, t.count(), out -> search.apply(sorted, values).copyTo(out));
        });
    }
}
