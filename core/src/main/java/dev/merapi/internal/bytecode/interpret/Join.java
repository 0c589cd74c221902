package dev.merapi.internal.bytecode.interpret;

import dev.merapi.internal.bytecode.classfile.Refusal;
import dev.merapi.internal.bytecode.value.Datum;
import dev.merapi.internal.bytecode.value.Datum.*;
import dev.merapi.internal.bytecode.value.Form;
import dev.merapi.internal.bytecode.value.ObjectLayout;
import dev.merapi.internal.bytecode.value.Output;
import dev.merapi.internal.bytecode.value.State;
import dev.merapi.internal.ir.Block;
import dev.merapi.internal.ir.Edge;
import dev.merapi.internal.ir.Terminator;
import dev.merapi.internal.ir.Type;
import dev.merapi.internal.ir.Value;
import java.lang.reflect.Field;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A block where paths meet. Its {@link #shape} starts as one path's state, and widens until it covers every path:
 * numbers that differ become block parameters, and objects that differ become choices.
 *
 * <p>Cells are matched one to one, so aliasing is kept exactly. One that was made since {@code pinned} may take the
 * place of another, which lets a loop replace its object in each iteration.
 */
public final class Join {
    private static final int MAX_PARAMETERS = 16_384;
    /** How often a shape may widen. One that goes on growing stands for a data structure without bound. */
    public static final int MAX_ROUNDS = 24;

    private final Compilation compilation;
    private final Output out;
    private final Identities identities;
    private final int pinned;
    private final int firstSerial;
    private final Block block = new Block();
    private final Set<Value> parameters = new HashSet<>();
    private final State shape;
    private int changes;
    private boolean detached;

    // These describe the path that is being absorbed.
    private boolean backEdge;
    private Map<Value, Value> arguments = new HashMap<>();
    private final Map<Cell, Cell> places = new HashMap<>();
    private final Set<Cell> taken = new HashSet<>();
    private final Deque<Cell> unvisited = new ArrayDeque<>();

    Join(Compilation compilation, State first, int pinned) {
        this.compilation = compilation;
        this.out = compilation.out;
        this.identities = compilation.identities;
        this.pinned = pinned;
        this.firstSerial = compilation.nextSerial();
        first.collect(pinned);
        this.shape = first.copy(block);
    }

    /** Joins suspended paths, of which there is at least one. */
    static State of(Compilation compilation, List<State> paths, int pinned) {
        if (paths.size() == 1) return paths.getFirst();
        Join join = new Join(compilation, paths.getFirst(), pinned);
        for (State path : paths) join.shape.facts = State.Facts.common(join.shape.facts, path.facts);
        join.connectAll(paths);
        return join.shape;
    }

    /** The start of a block that paths may reach from anywhere, so that it can use none of the first one's values. */
    public static Join detached(Compilation compilation, State first, int pinned) {
        Join join = new Join(compilation, first, pinned);
        join.detached = true;
        State shape = join.shape;
        Datum[] locals = shape.locals();
        for (int i = 0; i < locals.length; i++) shape.slots[i] = join.detach(new Datum[] {locals[i]}, false)[0];
        for (Cell cell : shape.heap.keySet()) join.update(cell, join.detach(shape.content(cell), false));
        return join;
    }

    /** Widens the shape until it covers paths that come from before this block, and ends them with jumps to it. */
    public void connectAll(List<State> paths) {
        for (int round = 0; !connect(paths, false); round++) {
            if (round == MAX_ROUNDS) throw Refusal.escape();
        }
    }

    /** Ends the paths with jumps to this block; or, if the shape did not cover them, widens it and gives false. */
    boolean connect(List<State> paths, boolean backEdges) {
        int before = changes;
        backEdge = backEdges;
        for (State path : paths) {
            absorb(path);
            if (changes == before) path.block.terminate(new Terminator.Jump(new Edge(block, passed(backEdges))));
        }
        return changes == before;
    }

    /**
     * Widens a {@link #detached} shape towards a call's state, and gives the call's arguments. They are right only if nothing changed.
     *
     * @param within whether the call comes from the code that starts here
     */
    public List<Value> argumentsOf(State call, boolean within) {
        backEdge = true;
        absorb(call);
        return passed(within);
    }

    /** A parameter that gets nothing is unchanged by the code that starts here, or belongs to an option that is not chosen. */
    private List<Value> passed(boolean within) {
        List<Value> values = new ArrayList<>();
        for (Value parameter : block.parameters()) {
            Value given = arguments.get(parameter);
            values.add(given != null ? given : within ? parameter : out.constant(parameter.type(), 0));
        }
        return values;
    }

    /** The shape's cell for one of the latest path. */
    public Cell lastPlaceOf(Cell cell) {
        return Objects.requireNonNull(places.get(cell));
    }

    /** Grows whenever the shape widens. */
    public int changes() {
        return changes;
    }

    public State shape() {
        return shape;
    }

    /** The state at the start of the block, which is emptied for a new attempt at its code. */
    public State start() {
        block.body().clear();
        return shape.copy(block);
    }

    /** Makes parameters of the numbers that a loop is likely to change, which saves most loops a second attempt. */
    void expectWrites(BitSet locals, Set<Field> fields) {
        for (int i = locals.nextSetBit(0); i >= 0; i = locals.nextSetBit(i + 1)) {
            Datum local = shape.slots[i];
            if (local != null) shape.slots[i] = varying(local);
        }
        for (Cell cell : shape.heap.keySet()) {
            if (cell.type.isArray() || cell.type == StringBuilder.class) continue;
            for (int i = 0; i < cell.size; i++) {
                if (fields.contains(ObjectLayout.of(cell.type).fields.get(i)))
                    shape.write(cell, i, varying(shape.content(cell)[i]));
            }
        }
    }

    /** Starts from what the same loop needed before. Else each level of nested loops would double the attempts. */
    void expectAsIn(Join before, BitSet locals) {
        backEdge = true;
        for (int i = locals.nextSetBit(0); i >= 0; i = locals.nextSetBit(i + 1)) {
            Datum mine = shape.slots[i];
            Datum theirs = before.shape.slots[i];
            // Cells do not outlive an attempt.
            if (mine != null && theirs != null && !mine.holdsCells() && !theirs.holdsCells())
                shape.slots[i] = merge(mine, theirs);
        }
    }

    public int cellCount() {
        return shape.heap.size();
    }

    /** Bounds the number of cells that a loop's back edges bring. */
    public void compact(List<State> backEdges) {
        for (State path : backEdges) CellMerging.apply(compilation, path, pinned, firstSerial);
    }

    private Datum varying(Datum datum) {
        if (datum instanceof Primitive number)
            return new Primitive(parameter(number.value().type()));
        if (!(datum instanceof Composite object
                && (object.form instanceof ObjectLayout || object.form instanceof Form.Items))) return datum;
        Datum[] parts = new Datum[object.parts.length];
        for (int i = 0; i < parts.length; i++) parts[i] = varying(object.parts[i]);
        return new Composite(object.form, 0, identities.numberOf(object) == null ? null : parameter(Type.I64), parts);
    }

    private void absorb(State path) {
        path.collect(pinned);
        arguments = new HashMap<>();
        places.clear();
        taken.clear();
        if (!path.heap.isEmpty()) keepPlaces(path);
        for (int i = 0; i < shape.top; i++) {
            Datum mine = shape.slots[i];
            Datum theirs = path.slots[i];
            if (mine != null && theirs != null) shape.slots[i] = merge(mine, theirs);
        }
        while (!unvisited.isEmpty()) {
            Cell cell = unvisited.remove();
            Cell place = Objects.requireNonNull(places.get(cell));
            Datum[] mine = shape.heap.get(place);
            update(place, mine == null ? detach(path.content(cell), true) : merge(mine, path.content(cell)));
        }
        if (backEdge) return;
        for (Cell cell : shape.heap.keySet()) {
            if (!taken.contains(cell)) update(cell, detach(shape.content(cell), false));
        }
    }

    @SuppressWarnings("ReferenceEquality") // unchanged content is the same array
    private void update(Cell cell, Datum[] content) {
        if (shape.heap.get(cell) != content) shape.define(cell, content);
    }

    /** Cells that a caller may hold, or that are where they were, get their own place before any other can take it. */
    private void keepPlaces(State path) {
        for (Cell cell : path.heap.keySet()) {
            if (cell.serial < pinned) put(cell, cell);
        }
        for (int i = 0; i < shape.top; i++) {
            Datum mine = shape.slots[i];
            Datum theirs = path.slots[i];
            if (mine == null || theirs == null || !theirs.holdsCells()) continue;
            for (Datum option : Choice.of(out, theirs).options) {
                if (option instanceof Cell cell
                        && !places.containsKey(cell)
                        && indexOf(Choice.of(out, mine).options, cell) >= 0) put(cell, cell);
            }
        }
    }

    private Cell put(Cell cell, Cell place) {
        places.put(cell, place);
        taken.add(place);
        unvisited.add(cell);
        return place;
    }

    private Cell placeOf(Cell cell, Datum[] candidates) {
        Cell place = places.get(cell);
        if (place != null) return place;
        if (!taken.contains(cell) && indexOf(candidates, cell) >= 0) return put(cell, cell);
        for (Datum candidate : candidates) {
            if (candidate instanceof Cell free
                    && free.type == cell.type
                    && free.size == cell.size
                    && !taken.contains(free)) return put(cell, free);
        }
        return put(cell, taken.contains(cell) ? new Cell(cell.type, compilation.nextSerial(), cell.size) : cell);
    }

    private Value parameter(Type type) {
        if (parameters.size() == MAX_PARAMETERS) throw Refusal.escape();
        changes++;
        Value parameter = block.addParameter(type);
        parameters.add(parameter);
        return parameter;
    }

    private Value merge(Value mine, Value theirs) {
        if (!parameters.contains(mine)) return mine.equals(theirs) ? mine : parameter(mine.type());
        arguments.put(mine, theirs);
        return mine;
    }

    /** Gives the array {@code mine} itself if nothing had to widen. */
    private Datum[] merge(Datum[] mine, Datum[] theirs) {
        int before = changes;
        Datum[] merged = new Datum[mine.length];
        for (int i = 0; i < merged.length; i++) merged[i] = merge(mine[i], theirs[i]);
        return changes == before ? mine : merged;
    }

    private Datum merge(Datum mine, Datum theirs) {
        if (Datum.same(mine, theirs) && !mine.holdsCells()) return mine;
        compilation.spend();
        if (mine instanceof Primitive) return new Primitive(merge(mine.value(), theirs.value()));
        int before = changes;
        Choice a = Choice.of(out, mine);
        Choice b = Choice.of(out, theirs);
        Value present = merge(a.present, b.present);
        List<Value> conditions = new ArrayList<>(Arrays.asList(a.conditions));
        List<Datum> options = new ArrayList<>(Arrays.asList(a.options));
        BitSet matched = new BitSet();
        for (int j = 0; j < b.options.length; j++) {
            Datum option = b.options[j] instanceof Cell cell ? placeOf(cell, a.options) : b.options[j];
            int i = indexOf(a.options, option);
            if (i >= 0) {
                matched.set(i);
                conditions.set(i, merge(a.conditions[i], b.conditions[j]));
                options.set(i, mergeOption(a.options[i], option));
            } else {
                changes++;
                conditions.add(a.options.length == 0 ? detach(b.conditions[j], true) : parameter(Type.BOOL));
                options.add(option instanceof Cell ? option : detach(option, true));
            }
        }
        for (int i = matched.nextClearBit(0); i < a.options.length; i = matched.nextClearBit(i + 1)) {
            if (b.options.length > 0) conditions.set(i, merge(a.conditions[i], out.bool(false)));
            else if (!backEdge) conditions.set(i, detach(a.conditions[i], false));
            if (!backEdge) options.set(i, detach(a.options[i], false));
        }
        if (changes == before) return mine;
        return new Choice(present, conditions.toArray(new Value[0]), options.toArray(new Datum[0])).simplified();
    }

    private int indexOf(Datum[] options, Datum wanted) {
        Form form = Instances.formOf(wanted);
        for (int i = 0; i < options.length; i++) {
            if (form == null ? Datum.same(options[i], wanted) : form.equals(Instances.formOf(options[i]))) return i;
        }
        return -1;
    }

    private Datum mergeOption(Datum mine, Datum theirs) {
        if (Datum.same(mine, theirs) && !(mine instanceof Composite && mine.holdsCells())) return mine;
        Composite a = compilation.instances.inParts(mine);
        Composite b = compilation.instances.inParts(theirs);

        int before = changes;
        if (birthOf(b) > a.birth || !(mine instanceof Composite)) changes++;
        Datum[] parts = merge(a.parts, b.parts);
        Value number = identities.numberOf(mine);
        if (number != null) number = merge(number, Objects.requireNonNull(identities.numberOf(theirs)));
        return changes == before ? mine : new Composite(a.form, Math.max(a.birth, birthOf(b)), number, parts);
    }

    /** All arrays that a loop hands to its next iteration count as born at its header. */
    private int birthOf(Composite object) {
        return backEdge || detached ? Math.min(object.birth, firstSerial) : object.birth;
    }

    /** Adds the arrays at this loop's header that an earlier iteration may have made. */
    void addCarriedArrays(List<Composite> arrays) {
        for (Datum slot : shape.slots) addCarriedArrays(slot, arrays);
        for (Datum[] content : shape.heap.values()) {
            for (Datum part : content) addCarriedArrays(part, arrays);
        }
    }

    private void addCarriedArrays(@Nullable Datum datum, List<Composite> arrays) {
        if (datum instanceof Choice choice) {
            for (Datum option : choice.options) addCarriedArrays(option, arrays);
        } else if (datum instanceof Composite object) {
            compilation.spend();
            if (object.birth == firstSerial) arrays.add(object);
            for (Datum part : object.parts) addCarriedArrays(part, arrays);
        }
    }

    /**
     * Replaces values that only some paths define with parameters.
     *
     * @param incoming whether the value belongs to the path, and not yet to the shape
     */
    private Value detach(Value value, boolean incoming) {
        return out.isEverywhere(value) || (!incoming && parameters.contains(value)) ? value : parameter(value.type());
    }

    private Datum[] detach(Datum[] data, boolean incoming) {
        int before = changes;
        Datum[] detached = new Datum[data.length];
        for (int i = 0; i < data.length; i++) detached[i] = detach(data[i], incoming);
        return changes == before && !incoming ? data : detached;
    }

    private Datum detach(Datum datum, boolean incoming) {
        compilation.spend();
        if (datum instanceof Primitive) return new Primitive(detach(datum.value(), incoming));
        if (datum instanceof Cell cell) return incoming ? placeOf(cell, new Datum[0]) : cell;
        if (datum instanceof Composite object) {
            Value number = identities.numberOf(object);
            if (number != null) number = detach(number, incoming);
            return new Composite(object.form, birthOf(object), number, detach(object.parts, incoming));
        }
        if (!(datum instanceof Choice choice)) return datum;
        Value[] conditions = new Value[choice.conditions.length];
        for (int i = 0; i < conditions.length; i++) conditions[i] = detach(choice.conditions[i], incoming);
        return new Choice(detach(choice.present, incoming), conditions, detach(choice.options, incoming));
    }
}
