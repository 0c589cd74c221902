package dev.merapi.internal.emit.lanes.value;

import dev.merapi.internal.ir.Block;
import dev.merapi.internal.ir.Builder;
import dev.merapi.internal.ir.Op;
import dev.merapi.internal.ir.Printer;
import dev.merapi.internal.ir.Procedure;
import dev.merapi.internal.ir.Terminator;
import dev.merapi.internal.ir.Type;
import dev.merapi.internal.ir.Value;
import dev.merapi.internal.kernel.Scalar;
import dev.merapi.internal.kernel.Space;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;

/** Scalar code for one lane after another. It goes into functions, which keeps it out of the way of the vector code. */
public final class PerLane {
    /** Gives one lane's value, in a function. */
    public interface Reader {
        Value read(LaneBuilder in, Value lane);
    }

    private final LaneBuilder out;

    /** By their text. Sites that share a function also share HotSpot's work on it. */
    private final Map<String, Procedure> functions = new HashMap<>();

    public PerLane(LaneBuilder out) {
        this.out = out;
    }

    /** Builds a function that gives the body's results, and calls it. What it reads of the caller becomes its parameters. */
    public List<Value> call(Function<LaneBuilder, List<Value>> body) {
        LaneBuilder in = out.inner();
        List<Value> results = body.apply(in);
        in.block().terminate(new Terminator.Return(results));
        Procedure function =
                Procedure.function("lanes", results.stream().map(Value::type).toList(), in.start());
        List<Block> blocks = function.blocks();
        Set<Value> own = new HashSet<>();
        for (Block block : blocks) {
            own.addAll(block.parameters());
            own.addAll(block.body());
        }
        Map<Value, Value> captured = new LinkedHashMap<>();
        Builder constants = new Builder(new Block());
        for (Block block : blocks) {
            block.replaceReads(value -> {
                if (own.contains(value)) return value;
                if (value.isConstant()) return constants.constant(value.type(), value.bits());
                return captured.computeIfAbsent(value, _ -> in.start().addParameter(value.type()));
            });
        }
        in.start().body().addAll(0, constants.block().body());
        return out.call(
                functions.computeIfAbsent(Printer.print(function), _ -> function),
                captured.keySet().toArray(Value[]::new));
    }

    /** Goes through a set from its lowest lane, with values that each trip hands to the next. Gives the last ones. */
    public static List<Value> fold(
            LaneBuilder in, Value set, List<Value> first, BiFunction<Value, List<Value>, List<Value>> trip) {
        Block head = new Block();
        Block body = new Block();
        Block after = new Block();
        for (Value value : first) in.parameter(head, value.type());
        List<Value> state = List.copyOf(head.parameters());
        Value left = in.parameter(head, Type.I64);
        in.jump(head, followed(first, set));
        in.moveTo(head);
        in.branch(in.hasAny(left), body, after);
        in.moveTo(body);
        List<Value> next = trip.apply(in.unary(Op.Unary.TRAILING_ZEROS, left), state);
        in.jump(head, followed(next, in.both(left, in.offset(left, -1))));
        in.moveTo(after);
        return state;
    }

    private static Value[] followed(List<Value> values, Value last) {
        return Stream.concat(values.stream(), Stream.of(last)).toArray(Value[]::new);
    }

    /** Gives no results, as the body of a function may. */
    static List<Value> each(LaneBuilder in, Value set, Consumer<Value> action) {
        return fold(in, set, List.of(), (lane, none) -> {
            action.accept(lane);
            return none;
        });
    }

    /** Gives one result: those lanes of a set for which a BOOL is true. */
    static List<Value> where(LaneBuilder in, Value set, Reader reader) {
        return fold(in, set, List.of(in.i64(0)), (lane, found) -> {
            Value bit = in.select(reader.read(in, lane), in.i64(1), in.i64(0));
            return List.of(in.binary(Op.Binary.OR, found.getFirst(), in.binary(Op.Binary.SHIFT_LEFT, bit, lane)));
        });
    }

    /** What a reader gives for each lane of a set. */
    public LaneValue collect(Type type, Value set, Reader reader) {
        if (type == Type.BOOL)
            return new LaneValue.Flags(call(in -> where(in, set, reader)).getFirst());
        Scalar scalar = type.scalar();
        Value cell = out.cell(type);
        call(in -> each(
                in, set, lane -> in.store(Space.GLOBAL, scalar, in.slot(cell, scalar, lane), reader.read(in, lane))));
        return new LaneValue.Varying(out.loadAll(scalar, cell));
    }

    /** Prepares for a function's reading of a value. */
    public Reader reader(LaneValue value) {
        return switch (value) {
            case LaneValue.Affine affine -> {
                LaneValue.Doubt doubt = affine.doubt();
                yield doubt == null ? (in, lane) -> at(in, affine, lane) : reader(doubt.source(), doubt.operands());
            }
            case LaneValue.Flags flags ->
                (in, lane) ->
                        in.hasAny(in.both(in.binary(Op.Binary.UNSIGNED_SHIFT_RIGHT, flags.set(), lane), in.i64(1)));
            case LaneValue.Varying varying ->
                reader(spill(varying), varying.type().scalar());
        };
    }

    /** The same for an instruction's result. */
    public Reader reader(Value source, List<LaneValue> operands) {
        List<Reader> readers = operands.stream().map(this::reader).toList();
        return (in, lane) -> in.emit(
                source.op(),
                source.type(),
                readers.stream().map(each -> each.read(in, lane)).toArray(Value[]::new));
    }

    public static Reader reader(Value cell, Scalar scalar) {
        return (in, lane) -> in.load(Space.GLOBAL, scalar, in.slot(cell, scalar, lane));
    }

    Value spill(LaneValue.Varying value) {
        Value cell = out.cell(value.type());
        out.storeAll(value.type().scalar(), cell, value.pieces());
        return cell;
    }

    /** A lane of a value that is not in doubt. */
    public static Value at(LaneBuilder in, LaneValue.Affine value, Value lane) {
        if (value.stride() == 0) return value.base();
        Value ranks = value.ranks();
        Value steps = ranks == null ? lane : in.unary(Op.Unary.BIT_COUNT, in.both(ranks, in.below(lane)));
        Value growth =
                in.binary(Op.Binary.MULTIPLY, in.cast(value.type(), steps), in.constant(value.type(), value.stride()));
        return in.binary(Op.Binary.ADD, value.base(), growth);
    }
}
