package dev.merapi.internal.bytecode.function;

import dev.merapi.internal.bytecode.interpret.Compilation;
import dev.merapi.internal.bytecode.value.Datum;
import dev.merapi.internal.bytecode.value.Datum.Captured;
import dev.merapi.internal.bytecode.value.Datum.Cell;
import dev.merapi.internal.bytecode.value.Datum.Choice;
import dev.merapi.internal.bytecode.value.Datum.Composite;
import dev.merapi.internal.bytecode.value.Datum.Known;
import dev.merapi.internal.bytecode.value.Datum.Null;
import dev.merapi.internal.bytecode.value.Datum.Primitive;
import dev.merapi.internal.bytecode.value.State;
import dev.merapi.internal.ir.Value;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Carries data from one side of a call that is not inlined to the other, with all the cells that they lead to. On the way it lists
 * what they are made of: data of equal {@link #structure} differ only in their {@link #numbers}.
 */
final class Copying {
    /** A host object's own {@code equals} must not run. */
    private record Identity(Known known) {
        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof Identity that && Datum.same(known, that.known);
        }

        @Override
        public int hashCode() {
            return System.identityHashCode(known.object());
        }
    }

    final List<Object> structure = new ArrayList<>();
    final List<Value> numbers = new ArrayList<>();
    /** The cells that have been met, in order, with their copies. */
    final Map<Cell, Cell> cells = new LinkedHashMap<>();
    /** The content of those copies. */
    final Map<Cell, Datum[]> heap = new LinkedHashMap<>();
    /** The latest birth of a local array that has been met, or 0. */
    int youngest;

    private final Compilation compilation;
    private final Map<Cell, Datum[]> source;
    private final Map<Cell, Cell> homes;
    private final UnaryOperator<Value> values;
    private final UnaryOperator<Composite> arrays;
    private final Map<Cell, Integer> ranks = new LinkedHashMap<>();

    /**
     * @param homes the cells whose copies are not new ones
     * @param arrays what becomes of the copy of each reference to a local array
     */
    Copying(
            Compilation compilation,
            Map<Cell, Datum[]> source,
            Map<Cell, Cell> homes,
            UnaryOperator<Value> values,
            UnaryOperator<Composite> arrays) {
        this.compilation = compilation;
        this.source = source;
        this.homes = homes;
        this.values = values;
        this.arrays = arrays;
    }

    /** Only lists the data. */
    static Copying survey(Compilation compilation, Map<Cell, Datum[]> heap, Datum[] data) {
        Copying survey = new Copying(compilation, heap, Map.of(), value -> value, array -> array);
        survey.copy(data);
        return survey;
    }

    /** Lists all that a state holds. */
    static Copying survey(Compilation compilation, State state) {
        Copying survey = survey(compilation, state.heap, state.locals());
        for (Cell cell : state.heap.keySet()) survey.copy(cell);
        return survey;
    }

    Datum[] copy(Datum[] data) {
        structure.add(data.length);
        Datum[] copies = new Datum[data.length];
        for (int i = 0; i < copies.length; i++) copies[i] = copy(data[i]);
        return copies;
    }

    Datum copy(Datum datum) {
        compilation.spend();
        return switch (datum) {
            case Primitive(Value value) -> new Primitive(copy(value));
            case Null _ -> noted(datum, datum);
            case Known known -> noted(new Identity(known), datum);
            case Captured captured -> noted(List.of(captured.slot()), datum);
            case Composite object -> copyComposite(object);
            case Cell cell -> copyCell(cell);
            case Choice choice -> copyChoice(choice);
        };
    }

    private Value copy(Value value) {
        structure.add(value.type());
        numbers.add(value);
        return values.apply(value);
    }

    private Datum noted(Object mark, Datum datum) {
        structure.add(mark);
        return datum;
    }

    private Datum copyComposite(Composite object) {
        structure.add(object.form);
        structure.add(object.birth > 0);
        youngest = Math.max(youngest, object.birth);
        Value number = compilation.identities.numberOf(object);
        Composite copy =
                new Composite(object.form, object.birth, number == null ? null : copy(number), copy(object.parts));
        return object.birth > 0 ? arrays.apply(copy) : copy;
    }

    static Composite bornAt(int birth, Composite array) {
        return new Composite(array.form, birth, array.number, array.parts);
    }

    private Datum copyCell(Cell cell) {
        structure.add(cell.type);
        structure.add(ranks.computeIfAbsent(cell, _ -> ranks.size()));
        Cell copy = cells.get(cell);
        if (copy != null) return copy;
        copy = homes.get(cell);
        if (copy == null) copy = new Cell(cell.type, compilation.nextSerial(), cell.size);
        cells.put(cell, copy);
        heap.put(copy, copy(Objects.requireNonNull(source.get(cell))));
        return copy;
    }

    private Datum copyChoice(Choice choice) {
        structure.add(Choice.class);
        Value[] conditions = new Value[choice.conditions.length];
        for (int i = 0; i < conditions.length; i++) conditions[i] = copy(choice.conditions[i]);
        return new Choice(copy(choice.present), conditions, copy(choice.options));
    }
}
