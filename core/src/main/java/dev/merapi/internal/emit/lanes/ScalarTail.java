package dev.merapi.internal.emit.lanes;

import dev.merapi.internal.emit.lanes.value.LaneAccesses;
import dev.merapi.internal.emit.lanes.value.LaneBuilder;
import dev.merapi.internal.emit.lanes.value.LaneValue;
import dev.merapi.internal.emit.lanes.value.PerLane;
import dev.merapi.internal.emit.lanes.value.Widening;
import dev.merapi.internal.emit.lanes.work.Work;
import dev.merapi.internal.ir.Block;
import dev.merapi.internal.ir.Edge;
import dev.merapi.internal.ir.Op;
import dev.merapi.internal.ir.Reachability;
import dev.merapi.internal.ir.Terminator;
import dev.merapi.internal.ir.Type;
import dev.merapi.internal.ir.Value;
import dev.merapi.internal.kernel.Scalar;
import dev.merapi.internal.kernel.Space;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * The code of a {@link Work}'s tail. A lane that enters leaves in cells what its tail reads, and by which edge it came.
 */
final class ScalarTail {
    private final Work work;
    private final LaneBuilder out;
    private final PerLane perLane;
    private final Widening widening;
    private final LaneAccesses accesses;

    /** What the vector code defines, but for the work's parameters. */
    private final Set<Value> wide = new HashSet<>();

    /** Those of them that the tail can compute by itself. */
    private final Map<Value, LaneValue.Affine> evident = new HashMap<>();

    private final Map<Value, Integer> cells = new HashMap<>();
    private final Map<Block, Set<Value>> reads = new HashMap<>();
    private final List<Edge> entries = new ArrayList<>();
    private final int entryCell;

    /** Holds the set of the lanes below all that are doomed. */
    private final int livingCell;

    private final boolean oneEntry;
    private int goodEntries;

    ScalarTail(Work work, LaneBuilder out, PerLane perLane, Widening widening, LaneAccesses accesses) {
        this.work = work;
        this.out = out;
        this.perLane = perLane;
        this.widening = widening;
        this.accesses = accesses;
        entryCell = out.reserve(Type.I32);
        livingCell = out.reserve(Type.I32);
        boolean looks = false;
        int edges = 0;
        for (Block block : work.code.blocks()) {
            if (work.inTail(block)) continue;
            wide.addAll(block.parameters());
            wide.addAll(block.body());
            looks |= block.body().stream().anyMatch(value -> value.op() instanceof Op.AtomicLoad);
            for (Edge edge : block.terminator().edges()) edges += work.inTail(edge.target()) ? 1 : 0;
        }
        wide.add(work.first);
        oneEntry = edges == 1;
        if (looks) out.store(Space.GLOBAL, Scalar.LONG, out.cellAt(livingCell), out.all());
        work.code.parameters().forEach(wide::remove);
    }

    /** Tells of a value that all of the group has defined, before any lane can run its tail. */
    void learn(Value value, LaneValue form) {
        if (form instanceof LaneValue.Affine affine && affine.isPlain()) evident.put(value, affine);
    }

    /** How many edges so far lead to a tail that may end well. */
    int goodEntries() {
        return goodEntries;
    }

    /** The lanes below all that are doomed. Nothing that the others do will matter. Only for an atomic load. */
    Value living() {
        return out.load(Space.GLOBAL, Scalar.LONG, out.cellAt(livingCell));
    }

    /** Lets some lanes enter, and gives all that have. */
    Value enter(Edge edge, Value lanes, Value entered, Function<Value, LaneValue> forms) {
        Map<Integer, LaneValue> saved = new LinkedHashMap<>();
        if (!oneEntry) saved.put(entryCell, LaneValue.uniform(out.i32(entries.size())));
        entries.add(edge);
        Stream.concat(
                        edge.arguments().stream(),
                        reads.computeIfAbsent(edge.target(), block -> Reachability.readFrom(block, null)).stream())
                .filter(this::takesCell)
                .forEach(value ->
                        saved.put(cells.computeIfAbsent(value, _ -> out.reserve(value.type())), forms.apply(value)));
        if (work.isDoomed(edge.target())) return out.binary(Op.Binary.OR, entered, saveLowest(saved, lanes));
        goodEntries++;
        saved.forEach((cell, form) -> {
            LaneValue number = form.type() == Type.BOOL
                    ? widening.select(form, LaneValue.uniform(out.i32(1)), LaneValue.uniform(out.i32(0)))
                    : form;
            Scalar scalar = number.type().scalar();
            accesses.store(
                    lanes, scalar, new LaneValue.Affine(out.cellAt(cell), scalar.bytes(), null, null), number, lanes);
        });
        return out.binary(Op.Binary.OR, entered, lanes);
    }

    private boolean takesCell(Value value) {
        return wide.contains(value) && !evident.containsKey(value) && !value.isFree();
    }

    /** Of doomed lanes only the lowest will run. */
    private Value saveLowest(Map<Integer, LaneValue> saved, Value lanes) {
        Map<Integer, PerLane.Reader> readers = new LinkedHashMap<>();
        saved.forEach((cell, form) -> readers.put(cell, perLane.reader(form)));
        return perLane.call(in -> {
                    Value lane = in.unary(Op.Unary.TRAILING_ZEROS, lanes);
                    readers.forEach((cell, reader) -> {
                        Value value = reader.read(in, lane);
                        if (value.type() == Type.BOOL) value = in.select(value, in.i32(1), in.i32(0));
                        in.store(
                                Space.GLOBAL,
                                value.type().scalar(),
                                in.slot(in.cellAt(cell), value.type().scalar(), lane),
                                value);
                    });
                    Value living = in.cellAt(livingCell);
                    in.store(
                            Space.GLOBAL,
                            Scalar.LONG,
                            living,
                            in.both(in.load(Space.GLOBAL, Scalar.LONG, living), in.below(lane)));
                    return List.of(in.binary(Op.Binary.SHIFT_LEFT, in.i64(1), lane));
                })
                .getFirst();
    }

    /** Runs the tails of the lanes that have entered. Takes and gives the values that pass from trip to trip, if they are the tail's. */
    List<Value> run(Value entered, List<Value> carried) {
        if (entries.isEmpty()) return carried;
        return PerLane.fold(out, entered, carried, (lane, state) -> new Copy(lane, state).write());
    }

    /** The tail for one lane. */
    private final class Copy {
        private final Value lane;
        private final List<Value> state;
        private final Map<Value, Value> values = new HashMap<>();
        private final Map<Block, Block> blocks = new HashMap<>();

        Copy(Value lane, List<Value> state) {
            this.lane = lane;
            this.state = state;
            for (int i = 0; i < state.size(); i++)
                values.put(work.code.parameters().get(i), state.get(i));
        }

        List<Value> write() {
            Value entry = oneEntry
                    ? lane
                    : PerLane.reader(out.cellAt(entryCell), Scalar.INT).read(out, lane);
            for (int i = 0; i < entries.size() - 1; i++) {
                Block taken = new Block();
                Block other = new Block();
                out.branch(out.compare(Op.Compare.EQUAL, entry, out.i32(i)), taken, other);
                out.moveTo(taken);
                jump(entries.get(i));
                out.moveTo(other);
            }
            jump(entries.getLast());
            for (Block block : work.code.blocks()) {
                if (blocks.containsKey(block) && !block.equals(work.done)) fill(block);
            }
            Block end = copyOf(work.done);
            out.moveTo(end);
            return state.isEmpty() ? state : List.copyOf(end.parameters());
        }

        private void jump(Edge edge) {
            out.block().terminate(new Terminator.Jump(copyOf(edge)));
        }

        private void fill(Block block) {
            out.moveTo(copyOf(block));
            for (Value value : block.body())
                values.put(
                        value,
                        value.isFree()
                                ? read(value)
                                : out.emit(
                                        value.op(),
                                        value.type(),
                                        value.operands().stream()
                                                .map(this::read)
                                                .toArray(Value[]::new)));
            out.block().terminate(block.terminator().map(this::read, this::copyOf));
        }

        private Edge copyOf(Edge edge) {
            return new Edge(
                    copyOf(edge.target()),
                    edge.arguments().stream().map(this::read).toList());
        }

        private Block copyOf(Block block) {
            return blocks.computeIfAbsent(block, _ -> {
                Block copy = new Block();
                for (Value parameter : block.parameters()) values.put(parameter, out.parameter(copy, parameter.type()));
                return copy;
            });
        }

        private Value read(Value value) {
            if (value.op() instanceof Op.LaneIndex) return lane;
            if (value.isFree()) return out.emit(value.op(), value.type());
            if (!wide.contains(value)) return values.getOrDefault(value, value);
            LaneValue.Affine form = evident.get(value);
            if (form != null) return PerLane.at(out, form, lane);
            Value saved = PerLane.reader(
                            out.cellAt(Objects.requireNonNull(cells.get(value))),
                            value.type().scalar())
                    .read(out, lane);
            return value.type() == Type.BOOL ? out.hasAny(saved) : saved;
        }
    }
}
