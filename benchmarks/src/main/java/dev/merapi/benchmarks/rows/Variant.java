package dev.merapi.benchmarks.rows;

import java.util.List;
import java.util.Locale;

/** An input, with the end of its case's name. */
record Variant<K>(K kind, String suffix) {
    /** A row's first input, which its name leaves out. */
    static <K> Variant<K> plain(K kind) {
        return new Variant<>(kind, "");
    }

    static <K extends Enum<K>> Variant<K> named(K kind) {
        return new Variant<>(kind, "/" + kind.name().toLowerCase(Locale.ROOT));
    }

    /** The inputs of a row whose time depends on the data. */
    static List<Variant<Shape>> shapes() {
        return List.of(plain(Shape.RANDOM), named(Shape.SORTED), named(Shape.SKEWED));
    }

    static List<Variant<Shape>> shapes(Element<?> element) {
        return element.isVaried() ? shapes() : List.of(plain(Shape.RANDOM));
    }

    /** The inputs of a merge or a set operation. */
    static List<Variant<Overlap>> overlaps(Element<?> element) {
        return element.isVaried()
                ? List.of(plain(Overlap.RANDOM), named(Overlap.SKEWED), named(Overlap.DISJOINT))
                : List.of(plain(Overlap.RANDOM));
    }
}
