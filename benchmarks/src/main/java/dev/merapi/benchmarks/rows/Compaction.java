package dev.merapi.benchmarks.rows;

import static dev.merapi.benchmarks.rows.Element.I32;

import dev.merapi.algorithm.DeviceRange;
import dev.merapi.algorithm.Keyed;
import dev.merapi.kernel.DeviceComparator;
import dev.merapi.kernel.DevicePredicate;
import java.util.List;

/** The manual's table "Compaction". Half of the elements pass the test, or a sixteenth of skewed ones. */
final class Compaction {
    private Compaction() {}

    static void addTo(Table table) {
        for (Element<?> element : Element.SIZES) sized(table, element);
        withStencils(table);
        for (Shape shape : List.of(Shape.SORTED, Shape.SKEWED, Shape.LONG_RUNS))
            addUnique(table, I32, Variant.named(shape));
        table.add("unique_count", I32, t -> {
            var in = t.input(I32, Shape.SHORT_RUNS);
            t.gives(() -> in.unique().count());
        });
        table.add("unique_by_key_new", I32, t -> {
            var keys = t.input(I32, Shape.SHORT_RUNS);
            var in = t.input(I32);
            t.makesPairs(() -> Keyed.unique(keys, in));
        });
        table.add("partition_copy", I32, t -> {
            var in = t.input(I32);
            var passed = t.target(I32);
            var failed = t.target(I32);
            t.time(() -> in.partitionTo(x -> x < 0, passed, failed), () -> Digest.of(passed, failed));
        });
    }

    private static <T> void sized(Table table, Element<T> e) {
        DevicePredicate<T> test = e.isNegative();
        for (Variant<Shape> shape : Variant.shapes(e)) {
            table.add("copy_if", e, shape.suffix(), t -> {
                var in = t.input(e, shape.kind());
                t.fills(e, out -> in.filter(test).compactTo(out));
            });
            table.add("remove_if", e, shape.suffix(), t -> t.changes(t.input(e, shape.kind()), v -> v.removeIf(test)));
            table.add("partition", e, shape.suffix(), t -> t.changes(t.input(e, shape.kind()), v -> v.partition(test)));
        }
        table.add("copy_if_new", e, t -> {
            var in = t.input(e);
            t.makes(() -> in.filter(test).toVector());
        });
        addUnique(table, e, Variant.plain(Shape.SHORT_RUNS));
        table.add("unique_new", e, t -> {
            var in = t.input(e, Shape.SHORT_RUNS);
            t.makes(() -> in.unique().toVector());
        });
    }

    private static <T> void addUnique(Table table, Element<T> e, Variant<Shape> runs) {
        table.add("unique", e, runs.suffix(), t -> {
            var in = t.input(e, runs.kind());
            t.fills(e, out -> in.unique().compactTo(out));
        });
    }

    private static void withStencils(Table table) {
        table.add("copy_if_stencil", I32, t -> {
            var in = t.input(I32);
            var stencil = t.input(I32, Shape.OTHER);
            t.fills(I32, out -> in.where(stencil.map(x -> x < 0)).compactTo(out));
        });
        table.add("remove_if_stencil", I32, t -> {
            var in = t.input(I32);
            var stencil = t.input(I32, Shape.OTHER);
            t.makes(() -> in.where(stencil.map(x -> x >= 0)).toVector());
        });
        table.add("partition_stencil", I32, t -> {
            var in = t.input(I32);
            DeviceRange<Boolean> stencil = t.input(I32, Shape.OTHER).map(x -> x < 0);
            var flags = t.inputs().store(stencil);
            var v = t.target(I32);
            Runnable prepare = () -> {
                stencil.copyTo(flags);
                in.copyTo(v);
            };
            t.stopwatch()
                    .time(
                            prepare,
                            () -> Keyed.sort(flags, v, DeviceComparator.<Boolean>reverseOrder()),
                            () -> Digest.of(v));
        });
    }
}
