package dev.merapi.benchmarks.rows;

import static dev.merapi.benchmarks.rows.Element.I32;

import dev.merapi.algorithm.Keyed;

/** The sorts of the manual's table "Order and sets". By key, the keys are ints and the element is the value. */
final class Sorts {
    private Sorts() {}

    static void addTo(Table table) {
        for (Element<?> element : Element.SIZES) sized(table, element);
        table.add("sort_key_function", I32, t -> t.changes(t.input(I32), v -> v.sortBy(x -> x ^ (x << 16))));
        table.add(
                "sort_by_key_comparator",
                I32,
                t -> t.changesBoth(
                        t.input(I32),
                        t.input(I32, Shape.OTHER),
                        (keys, values) -> Keyed.sort(keys, values, I32.comparator())));
    }

    private static <T> void sized(Table table, Element<T> e) {
        for (Variant<Shape> shape : Variant.shapes(e)) {
            table.add("sort", e, shape.suffix(), t -> t.changes(t.input(e, shape.kind()), e.sort()::accept));
            table.add(
                    "sort_comparator",
                    e,
                    shape.suffix(),
                    t -> t.changes(t.input(e, shape.kind()), v -> v.sort(e.comparator())));
            table.add(
                    "sort_by_key",
                    e,
                    shape.suffix(),
                    t -> t.changesBoth(t.input(I32, shape.kind()), t.input(e, Shape.OTHER), Keyed::sort));
        }
    }
}
