package dev.merapi.benchmarks.rows;

import static dev.merapi.benchmarks.rows.Element.F32;
import static dev.merapi.benchmarks.rows.Element.I32;

import dev.merapi.algorithm.DeviceRange;
import dev.merapi.algorithm.Keyed;

/** The manual's table "Scans and runs". Keys are ints, and the element is that of the values. */
final class Scans {
    private Scans() {}

    static void addTo(Table table) {
        for (Element<?> element : Element.SIZES) sized(table, element, Shape.RANDOM);
        sized(table, F32, Shape.HALVES);
        addRuns(table, I32, Shape.RANDOM, Variant.named(Shape.SHORT_RUNS));
        addRuns(table, I32, Shape.RANDOM, Variant.named(Shape.LONG_RUNS));
        mapped(table);
        exclusive(table);
    }

    private static <T> void sized(Table table, Element<T> e, Shape addends) {
        table.add("inclusive_scan", e, t -> {
            var in = t.input(e, addends);
            t.writes(e, out -> in.inclusiveScan(e.plus(), out));
        });
        table.add("inclusive_scan_new", e, t -> {
            var in = t.input(e, addends);
            t.makes(() -> in.inclusiveScan(e.plus()));
        });
        table.add("inclusive_scan_by_key_new", e, t -> {
            var keys = t.input(I32, Shape.RUNS);
            var in = t.input(e, addends);
            t.makes(() -> Keyed.inclusiveScan(keys, in, e.plus()));
        });
        addRuns(table, e, addends, Variant.plain(Shape.RUNS));
    }

    private static <T> void addRuns(Table table, Element<T> e, Shape addends, Variant<Shape> runs) {
        table.add("inclusive_scan_by_key", e, runs.suffix(), t -> {
            var keys = t.input(I32, runs.kind());
            var in = t.input(e, addends);
            t.writes(e, out -> Keyed.inclusiveScan(keys, in, e.plus(), Integer::equals, out));
        });
        table.add("reduce_by_key", e, runs.suffix(), t -> {
            var keys = t.input(I32, runs.kind());
            var in = t.input(e, addends);
            t.fillsPairs(I32.type(), e.type(), (firsts, sums) -> Keyed.reduceRuns(keys, in, e.plus(), firsts, sums));
        });
        table.add("reduce_by_key_new", e, runs.suffix(), t -> {
            var keys = t.input(I32, runs.kind());
            var in = t.input(e, addends);
            t.makesPairs(() -> Keyed.reduceRuns(keys, in, e.plus()));
        });
    }

    private static void mapped(Table table) {
        table.add("inclusive_scan_initial", I32, t -> {
            var in = t.input(I32);
            DeviceRange<Long> indices = DeviceRange.counting(t.inputs().gpu(), in.size());
            t.writes(I32, out -> in.zip(indices, (x, i) -> i == 0 ? 7 + x : x).inclusiveScan(Integer::sum, out));
        });
        table.add("transform_inclusive_scan", I32, t -> {
            var in = t.input(I32);
            t.writes(I32, out -> in.map(x -> x + x).inclusiveScan(Integer::sum, out));
        });
        table.add("transform_exclusive_scan", I32, t -> {
            var in = t.input(I32);
            t.writes(I32, out -> in.map(x -> x + x).exclusiveScan(7, Integer::sum, out));
        });
    }

    private static void exclusive(Table table) {
        table.add("exclusive_scan", I32, t -> {
            var in = t.input(I32);
            t.writes(I32, out -> in.exclusiveScan(7, Integer::sum, out));
        });
        table.add("exclusive_scan_new", I32, t -> {
            var in = t.input(I32);
            t.makes(() -> in.exclusiveScan(7, Integer::sum));
        });
        table.add("exclusive_scan_by_key", I32, t -> {
            var keys = t.input(I32, Shape.RUNS);
            var in = t.input(I32);
            t.writes(I32, out -> Keyed.exclusiveScan(keys, in, 7, Integer::sum, Integer::equals, out));
        });
        table.add("exclusive_scan_by_key_new", I32, t -> {
            var keys = t.input(I32, Shape.RUNS);
            var in = t.input(I32);
            t.makes(() -> Keyed.exclusiveScan(keys, in, 7, Integer::sum));
        });
    }
}
