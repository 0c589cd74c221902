package dev.merapi.benchmarks.rows;

import static dev.merapi.benchmarks.rows.Element.I32;

import dev.merapi.algorithm.DeviceRange;
import dev.merapi.algorithm.DeviceSpan;
import dev.merapi.algorithm.DeviceVector;
import dev.merapi.algorithm.Keyed;
import dev.merapi.algorithm.Multisets;
import dev.merapi.kernel.DeviceComparator;

/** The merges and set operations of the manual's table "Order and sets". Each side has half of the elements. */
final class Sets {
    private interface IntoTarget<T> {
        long apply(DeviceRange<T> left, DeviceRange<T> right, DeviceComparator<T> order, DeviceSpan<T> out);
    }

    private interface IntoNew<T> {
        DeviceVector<T> apply(DeviceRange<T> left, DeviceRange<T> right, DeviceComparator<T> order);
    }

    private interface ByKey {
        Keyed.Pairs<Integer, Integer> apply(
                DeviceRange<Integer> leftKeys,
                DeviceRange<Integer> leftValues,
                DeviceRange<Integer> rightKeys,
                DeviceRange<Integer> rightValues,
                DeviceComparator<Integer> order);
    }

    private Sets() {}

    static void addTo(Table table) {
        for (Element<?> element : Element.SIZES) sized(table, element);
        addOperation(table, "difference", I32, Multisets::difference, Multisets::difference);
        addOperation(
                table, "symmetric_difference", I32, Multisets::symmetricDifference, Multisets::symmetricDifference);
        addKeyed(table, "merge_by_key_new", Keyed::merge);
        addKeyed(table, "union_by_key_new", Keyed::union);
        addKeyed(table, "intersection_by_key_new", (a, values, b, _, order) -> Keyed.intersection(a, values, b, order));
        addKeyed(table, "difference_by_key_new", (a, values, b, _, order) -> Keyed.difference(a, values, b, order));
        addKeyed(table, "symmetric_difference_by_key_new", Keyed::symmetricDifference);
    }

    private static <T> void sized(Table table, Element<T> e) {
        IntoTarget<T> merge = (left, right, order, out) -> {
            Multisets.merge(left, right, order, out);
            return out.size();
        };
        addOperation(table, "merge", e, merge, Multisets::merge);
        addOperation(table, "union", e, Multisets::union, Multisets::union);
        addOperation(table, "intersection", e, Multisets::intersection, Multisets::intersection);
    }

    private static <T> void addOperation(
            Table table, String row, Element<T> e, IntoTarget<T> intoTarget, IntoNew<T> intoNew) {
        for (Variant<Overlap> overlap : Variant.overlaps(e)) {
            table.add(row, e, overlap.suffix(), t -> {
                var left = t.inputs().left(e, overlap.kind());
                var right = t.inputs().right(e, overlap.kind());
                t.fills(e, out -> intoTarget.apply(left, right, e.order(), out));
            });
        }
        table.add(row + "_new", e, t -> {
            var left = t.inputs().left(e, Overlap.RANDOM);
            var right = t.inputs().right(e, Overlap.RANDOM);
            t.makes(() -> intoNew.apply(left, right, e.order()));
        });
    }

    private static void addKeyed(Table table, String row, ByKey operation) {
        table.add(row, I32, t -> {
            var left = t.inputs().left(I32, Overlap.RANDOM);
            var right = t.inputs().right(I32, Overlap.RANDOM);
            var values = t.input(I32);
            var leftValues = values.slice(0, left.size());
            var rightValues = values.slice(left.size(), values.size());
            t.makesPairs(() -> operation.apply(left, leftValues, right, rightValues, I32.order()));
        });
    }
}
