package dev.merapi.benchmarks.rows;

import static dev.merapi.benchmarks.rows.Element.I32;
import static dev.merapi.benchmarks.rows.Element.I64;
import static dev.merapi.benchmarks.rows.Element.R16;

import dev.merapi.algorithm.DeviceRange;
import dev.merapi.algorithm.DeviceSpan;
import dev.merapi.algorithm.DeviceVector;
import dev.merapi.algorithm.Keyed;
import dev.merapi.algorithm.Multisets;
import dev.merapi.kernel.DeviceComparator;
import java.util.List;
import java.util.function.Function;

/** The merges and set operations of the manual's table "Order and sets". Each side has half of the elements. */
final class Sets {
    private static final DeviceComparator<Integer> BY_KEY = I32.order();

    private interface IntoTarget<T> {
        long apply(DeviceRange<T> left, DeviceRange<T> right, DeviceComparator<T> order, DeviceSpan<T> out);
    }

    private interface IntoNew<T> {
        DeviceVector<T> apply(DeviceRange<T> left, DeviceRange<T> right, DeviceComparator<T> order);
    }

    /** The inputs of an operation by key: the keys on the left and the right, and their values. */
    private record Sides<V>(DeviceRange<Integer> a, DeviceRange<V> ofA, DeviceRange<Integer> b, DeviceRange<V> ofB) {
        static <V> Sides<V> of(Trial t, Element<V> e) {
            var a = t.inputs().left(I32, Overlap.RANDOM);
            var b = t.inputs().right(I32, Overlap.RANDOM);
            var values = t.input(e);
            return new Sides<>(a, values.slice(0, a.size()), b, values.slice(a.size(), values.size()));
        }
    }

    private interface IntoTargets<V> {
        long apply(Sides<V> sides, DeviceSpan<Integer> keys, DeviceSpan<V> values);
    }

    private Sets() {}

    static void addTo(Table table) {
        for (Element<?> element : Element.SIZES) sized(table, element);
        addOperation(table, "difference", I32, Multisets::difference, Multisets::difference);
        addOperation(
                table, "symmetric_difference", I32, Multisets::symmetricDifference, Multisets::symmetricDifference);
        for (Element<?> element : List.of(I32, I64, R16)) keyed(table, element);
        addKeyed(
                table,
                "difference_by_key",
                I32,
                (s, keys, values) -> Keyed.difference(s.a, s.ofA, s.b, BY_KEY, keys, values),
                s -> Keyed.difference(s.a, s.ofA, s.b, BY_KEY));
        addKeyed(
                table,
                "symmetric_difference_by_key",
                I32,
                (s, keys, values) -> Keyed.symmetricDifference(s.a, s.ofA, s.b, s.ofB, BY_KEY, keys, values),
                s -> Keyed.symmetricDifference(s.a, s.ofA, s.b, s.ofB, BY_KEY));
    }

    private static <V> void keyed(Table table, Element<V> e) {
        IntoTargets<V> merge = (s, keys, values) -> {
            Keyed.merge(s.a, s.ofA, s.b, s.ofB, BY_KEY, keys, values);
            return keys.size();
        };
        addKeyed(table, "merge_by_key", e, merge, s -> Keyed.merge(s.a, s.ofA, s.b, s.ofB, BY_KEY));
        addKeyed(
                table,
                "union_by_key",
                e,
                (s, keys, values) -> Keyed.union(s.a, s.ofA, s.b, s.ofB, BY_KEY, keys, values),
                s -> Keyed.union(s.a, s.ofA, s.b, s.ofB, BY_KEY));
        addKeyed(
                table,
                "intersection_by_key",
                e,
                (s, keys, values) -> Keyed.intersection(s.a, s.ofA, s.b, BY_KEY, keys, values),
                s -> Keyed.intersection(s.a, s.ofA, s.b, BY_KEY));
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

    private static <V> void addKeyed(
            Table table,
            String row,
            Element<V> e,
            IntoTargets<V> intoTargets,
            Function<Sides<V>, Keyed.Pairs<Integer, V>> intoNew) {
        table.add(row, e, t -> {
            Sides<V> sides = Sides.of(t, e);
            t.fillsPairs(I32.type(), e.type(), (keys, values) -> intoTargets.apply(sides, keys, values));
        });
        table.add(row + "_new", e, t -> {
            Sides<V> sides = Sides.of(t, e);
            t.makesPairs(() -> intoNew.apply(sides));
        });
    }
}
