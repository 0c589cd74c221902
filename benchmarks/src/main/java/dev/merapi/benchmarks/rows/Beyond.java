package dev.merapi.benchmarks.rows;

import static dev.merapi.benchmarks.rows.Element.F32;
import static dev.merapi.benchmarks.rows.Element.I32;
import static dev.merapi.benchmarks.rows.Element.I64;

import dev.merapi.algorithm.DeviceRange;
import dev.merapi.algorithm.DeviceVector;
import dev.merapi.algorithm.Histograms;
import dev.merapi.algorithm.Keyed;
import dev.merapi.algorithm.Segments;
import java.util.List;

/** The manual's table "Beyond Thrust". */
final class Beyond {
    private static final int TOP = 100;
    private static final int BINS = 256;
    private static final int SHORT_SEGMENTS = 32;
    private static final int LONG_SEGMENTS = 4096;

    private Beyond() {}

    static void addTo(Table table) {
        for (Element<?> element : Element.SIZES) sized(table, element);
        addTop(table, F32, Variant.plain(Shape.RANDOM));
        for (Shape shape : List.of(Shape.SORTED, Shape.DESCENDING, Shape.SKEWED))
            addTop(table, I32, Variant.named(shape));
        addRunLengths(table, I32, Variant.plain(Shape.RUNS));
        addRunLengths(table, I64, Variant.plain(Shape.RUNS));
        addRunLengths(table, I32, Variant.named(Shape.SHORT_RUNS));
        table.add("segmented_reduce_new", I32, "/" + LONG_SEGMENTS, t -> {
            var in = t.input(I32);
            var offsets = t.inputs().offsets(LONG_SEGMENTS);
            t.makes(() -> Segments.reduce(in, offsets, 0, Integer::sum));
        });
        histograms(table);
    }

    private static <T> void sized(Table table, Element<T> e) {
        table.add("argsort", e, t -> {
            var in = t.input(e);
            t.writes(long.class, t.count(), out -> in.argsort(e.order(), out));
        });
        for (Variant<Shape> shape : Variant.shapes(e)) {
            table.add("argsort_new", e, shape.suffix(), t -> {
                var in = t.input(e, shape.kind());
                t.makes(() -> in.argsort(e.order()));
            });
        }
        table.add("top_k", e, t -> {
            var in = t.input(e);
            t.writes(e.type(), TOP, out -> in.topK(TOP, e.order().reversed(), out));
        });
        addTop(table, e, Variant.plain(Shape.RANDOM));
        for (int mean : List.of(SHORT_SEGMENTS, LONG_SEGMENTS)) {
            table.add("segmented_reduce", e, "/" + mean, t -> {
                var in = t.input(e);
                var offsets = t.inputs().offsets(mean);
                t.writes(e.type(), offsets.size() - 1, out -> Segments.reduce(in, offsets, e.zero(), e.plus(), out));
            });
            table.add("segmented_sort", e, "/" + mean, t -> {
                var offsets = t.inputs().offsets(mean);
                t.changes(t.input(e), v -> Segments.sort(v, offsets, e.order()));
            });
        }
    }

    /** One call under two names: the baseline of the first sorts, and that of the second only reads the input once. */
    private static <T> void addTop(Table table, Element<T> e, Variant<Shape> shape) {
        for (String row : List.of("top_k_new", "top_k_vs_read")) {
            table.add(row, e, shape.suffix(), t -> {
                var in = t.input(e, shape.kind());
                t.makes(() -> in.topK(TOP, e.order().reversed()));
            });
        }
    }

    private static <T> void addRunLengths(Table table, Element<T> e, Variant<Shape> runs) {
        table.add("run_lengths", e, runs.suffix(), t -> {
            var in = t.input(e, runs.kind());
            t.fillsPairs(e.type(), long.class, (keys, lengths) -> Keyed.runLengths(in, keys, lengths));
        });
        table.add("run_lengths_new", e, runs.suffix(), t -> {
            var in = t.input(e, runs.kind());
            t.makesPairs(() -> Keyed.runLengths(in));
        });
    }

    private static void histograms(Table table) {
        for (Variant<Shape> shape : Variant.shapes()) {
            table.add("histogram_even", F32, shape.suffix(), t -> {
                var in = t.input(F32, shape.kind());
                t.writes(long.class, BINS, bins -> Histograms.even(in, -1f, 1f, bins));
            });
            table.add("histogram_edges", F32, shape.suffix(), t -> {
                var in = t.input(F32, shape.kind());
                var edges = edges(t.inputs());
                t.writes(long.class, BINS, bins -> Histograms.withEdges(in, edges, F32.order(), bins));
            });
        }
        table.add("histogram_even_new", F32, t -> {
            var in = t.input(F32);
            t.makes(() -> Histograms.even(in, -1f, 1f, BINS));
        });
        table.add("histogram_edges_new", F32, t -> {
            var in = t.input(F32);
            var edges = edges(t.inputs());
            t.makes(() -> Histograms.withEdges(in, edges, F32.order()));
        });
    }

    /** From -1 to 1, ever further apart. */
    private static DeviceVector<Float> edges(Inputs inputs) {
        return inputs.store(DeviceRange.tabulate(inputs.gpu(), BINS + 1, i -> (float) (i * i) * 0x1p-15f - 1));
    }
}
