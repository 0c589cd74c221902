package dev.merapi.benchmarks.rows;

import static dev.merapi.benchmarks.rows.Element.I32;

import dev.merapi.algorithm.DeviceRange;
import dev.merapi.algorithm.DeviceSpan;
import dev.merapi.kernel.DeviceBinaryOperator;
import dev.merapi.kernel.DeviceFunction;
import dev.merapi.runtime.Context;

/** The manual's table "Element by element". */
final class Elementwise {
    private Elementwise() {}

    static void addTo(Table table) {
        for (Element<?> element : Element.SIZES) sized(table, element);
        generating(table);
        mapping(table);
        moving(table);
    }

    private static <T> void sized(Table table, Element<T> e) {
        DeviceBinaryOperator<T> plus = e.plus();
        DeviceFunction<T, T> twice = x -> plus.apply(x, x);
        table.add("copy", e, t -> t.writes(e, t.input(e)::copyTo));
        table.add("copy_new", e, t -> t.makes(t.input(e)::toVector));
        table.add("transform", e, t -> {
            var in = t.input(e);
            t.writes(e, out -> in.map(twice).copyTo(out));
        });
        table.add("transform_new", e, t -> {
            var in = t.input(e);
            t.makes(() -> in.map(twice).toVector());
        });
        table.add("gather", e, t -> {
            var in = t.input(e);
            var places = t.inputs().permutation();
            t.writes(e, out -> in.gather(places).copyTo(out));
        });
        table.add("reverse", e, t -> t.changes(t.input(e), DeviceSpan::reverse));
        table.add("reverse_copy", e, t -> {
            var in = t.input(e);
            t.writes(e, out -> in.reversed().copyTo(out));
        });
    }

    private static void generating(Table table) {
        table.add("for_each", I32, t -> {
            var in = t.input(I32);
            t.writes(
                    I32,
                    out -> DeviceRange.counting(t.inputs().gpu(), t.count()).forEach(i -> out.set(i, 2 * in.get(i))));
        });
        table.add("fill", I32, t -> t.writes(I32, out -> out.fill(7)));
        table.add("sequence", I32, t -> {
            Context gpu = t.inputs().gpu();
            t.writes(
                    I32,
                    out -> DeviceRange.counting(gpu, 5, 3, t.count())
                            .map(Long::intValue)
                            .copyTo(out));
        });
        table.add("tabulate", I32, t -> {
            Context gpu = t.inputs().gpu();
            t.writes(
                    I32,
                    out -> DeviceRange.tabulate(gpu, t.count(), i -> (int) (i * i))
                            .copyTo(out));
        });
    }

    private static void mapping(Table table) {
        table.add("transform_zip", I32, t -> {
            var a = t.input(I32);
            var b = t.input(I32, Shape.OTHER);
            t.writes(I32, out -> a.zip(b, Integer::sum).copyTo(out));
        });
        table.add("transform_if", I32, t -> {
            var in = t.input(I32);
            var stencil = t.input(I32, Shape.OTHER);
            t.writes(I32, out -> in.map(x -> x + x).copyTo(out, stencil.map(x -> x < 0)));
        });
        table.add("replace_if", I32, t -> t.changes(t.input(I32), v -> v.replaceIf(x -> x < 0, 7)));
        table.add("replace_if_stencil", I32, t -> {
            Context gpu = t.inputs().gpu();
            var stencil = t.input(I32, Shape.OTHER);
            t.changes(t.input(I32), v -> DeviceRange.constant(gpu, 7, v.size()).copyTo(v, stencil.map(x -> x < 0)));
        });
        table.add("replace_copy_if", I32, t -> {
            var in = t.input(I32);
            t.writes(I32, out -> in.map(x -> x < 0 ? 7 : x).copyTo(out));
        });
        table.add("adjacent_difference", I32, t -> {
            var in = t.input(I32);
            t.writes(
                    I32, out -> in.adjacentDifference((x, before) -> x - before).copyTo(out));
        });
    }

    private static void moving(Table table) {
        table.add("gather_if", I32, t -> {
            var in = t.input(I32);
            var stencil = t.input(I32, Shape.OTHER);
            var places = t.inputs().permutation();
            t.writes(I32, out -> in.gather(places).copyTo(out, stencil.map(x -> x < 0)));
        });
        table.add("scatter", I32, t -> {
            var in = t.input(I32);
            var places = t.inputs().permutation();
            t.writes(I32, out -> in.scatter(places, out));
        });
        table.add("scatter_if", I32, t -> {
            var in = t.input(I32);
            var stencil = t.input(I32, Shape.OTHER);
            var places = t.inputs().permutation();
            t.writes(I32, out -> in.scatter(places, out, stencil.map(x -> x < 0)));
        });
        table.add("swap_ranges", I32, t -> t.changesBoth(t.input(I32), t.input(I32, Shape.OTHER), DeviceSpan::swap));
        table.add("shuffle", I32, t -> {
            var v = t.input(I32);
            t.time(() -> v.shuffle(1), () -> Digest.inAnyOrder(v));
        });
        table.add("shuffle_copy", I32, t -> {
            var in = t.input(I32);
            var out = t.target(I32);
            t.time(() -> in.shuffled(1).copyTo(out), () -> Digest.inAnyOrder(out));
        });
    }
}
