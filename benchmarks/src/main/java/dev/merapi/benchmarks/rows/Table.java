package dev.merapi.benchmarks.rows;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Collects the cases of all families. */
public final class Table {
    private final List<Row> rows = new ArrayList<>();

    private Table() {}

    /** All cases, in the order of the manual's tables. */
    public static List<Row> rows() {
        Table table = new Table();
        Elementwise.addTo(table);
        Reductions.addTo(table);
        Scans.addTo(table);
        Compaction.addTo(table);
        Sorts.addTo(table);
        Sets.addTo(table);
        Beyond.addTo(table);
        return List.copyOf(table.rows);
    }

    void add(String row, Element<?> element, Consumer<Trial> body) {
        add(row, element, "", body);
    }

    void add(String row, Element<?> element, String suffix, Consumer<Trial> body) {
        rows.add(new Row(row + "/" + element.name() + suffix, element, body));
    }
}
