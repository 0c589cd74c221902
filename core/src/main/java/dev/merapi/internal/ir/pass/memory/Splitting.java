package dev.merapi.internal.ir.pass.memory;

import dev.merapi.internal.ir.Block;
import dev.merapi.internal.ir.Builder;
import dev.merapi.internal.ir.Edge;
import dev.merapi.internal.ir.Op;
import dev.merapi.internal.ir.Procedure;
import dev.merapi.internal.ir.Terminator;
import dev.merapi.internal.ir.Type;
import dev.merapi.internal.ir.Value;
import dev.merapi.internal.kernel.Scalar;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Takes vectors apart into their lanes, in instructions, blocks' parameters and functions' signatures. A vector is left
 * only between a wide load and its extractions, and between a packing and its wide store.
 */
public final class Splitting {
    /** No hardware gains by moving less than a register at once. */
    static final int LEAST_WIDE_BYTES = 4;

    private final int widestAccess;
    private final Map<Value, List<Value>> lanes = new HashMap<>();

    private Splitting(int widestAccess) {
        this.widestAccess = widestAccess;
    }

    /**
     * Rewrites a kernel and its functions.
     *
     * @param widestAccess the most bytes that the target moves as one vector, or 0
     */
    public static void run(Procedure kernel, int widestAccess) {
        List<Procedure> procedures = kernel.withCallees();
        for (Procedure procedure : procedures) {
            List<Block> blocks = procedure.blocks();
            if (hasVectors(blocks)) new Splitting(widestAccess).split(blocks);
        }
        for (Procedure procedure : procedures) procedure.replaceResults(flat(procedure.results()));
    }

    private static boolean hasVectors(List<Block> blocks) {
        for (Block block : blocks) {
            for (Value parameter : block.parameters()) {
                if (parameter.type().isVector()) return true;
            }
            for (Value value : block.body()) {
                if (value.type().isVector() || value.type() == Type.TUPLE) return true;
            }
        }
        return false;
    }

    private static List<Type> flat(List<Type> types) {
        List<Type> flat = new ArrayList<>();
        for (Type type : types) flat.addAll(Collections.nCopies(type.lanes(), type.lane()));
        return flat;
    }

    private List<Value> lanesOf(Value value) {
        return lanes.getOrDefault(value, List.of(value));
    }

    private List<Value> lanesOf(List<Value> values) {
        List<Value> all = new ArrayList<>();
        for (Value value : values) all.addAll(lanesOf(value));
        return all;
    }

    private Value scalarOf(Value value) {
        return lanesOf(value).getFirst();
    }

    private void split(List<Block> blocks) {
        for (Block block : blocks) {
            List<Value> parameters = List.copyOf(block.parameters());
            block.parameters().clear();
            for (Value parameter : parameters) {
                List<Value> parts = new ArrayList<>();
                for (Type lane : flat(List.of(parameter.type()))) parts.add(block.addParameter(lane));
                lanes.put(parameter, parts);
            }
            List<Value> body = List.copyOf(block.body());
            block.body().clear();
            Builder out = new Builder(block);
            for (Value value : body) {
                out.at(value.location());
                lanes.put(value, split(out, value));
            }
            Terminator end = block.terminator();
            block.terminate(
                    end instanceof Terminator.Return(List<Value> results)
                            ? new Terminator.Return(lanesOf(results))
                            : end.map(this::scalarOf, edge -> new Edge(edge.target(), lanesOf(edge.arguments()))));
        }
    }

    /** Gives what stands for the value. For a TUPLE, that is the lanes of all its results. */
    private List<Value> split(Builder out, Value value) {
        return switch (value.op()) {
            case Op.Pack _ -> lanesOf(value.operands());
            case Op.Extract(int lane) -> List.of(lanesOf(value.operand(0)).get(lane));
            case Op.Insert(int lane) -> {
                List<Value> changed = new ArrayList<>(lanesOf(value.operand(0)));
                changed.set(lane, scalarOf(value.operand(1)));
                yield changed;
            }
            case Op.Result(int index) -> {
                int first =
                        flat(value.operand(0).op().results().subList(0, index)).size();
                yield lanesOf(value.operand(0))
                        .subList(first, first + value.type().lanes());
            }
            case Op.Lanewise _ -> inEachLane(out, value);
            case Op.Load load -> load(out, load, value);
            case Op.Store store -> store(out, store, value);
            default -> {
                List<Type> results = value.op().results();
                yield out.emitAll(
                        value.op(),
                        results.isEmpty() ? List.of(value.type()) : flat(results),
                        lanesOf(value.operands()).toArray(Value[]::new));
            }
        };
    }

    private List<Value> inEachLane(Builder out, Value value) {
        List<Value> results = new ArrayList<>();
        for (int lane = 0; lane < value.type().lanes(); lane++) {
            Value[] operands = new Value[value.operands().size()];
            for (int i = 0; i < operands.length; i++) {
                Value operand = value.operand(i);
                operands[i] = lanesOf(operand).get(operand.type().isVector() ? lane : 0);
            }
            results.add(out.emit(value.op(), value.type().lane(), operands));
        }
        return results;
    }

    private int lanesAtOnce(Scalar scalar, Type type) {
        int count = Math.min(type.lanes(), widestAccess / scalar.bytes());
        return count * scalar.bytes() < LEAST_WIDE_BYTES ? 1 : count;
    }

    private List<Value> load(Builder out, Op.Load load, Value value) {
        int step = lanesAtOnce(load.scalar(), value.type());
        List<Value> results = new ArrayList<>();
        for (int first = 0; first < value.type().lanes(); first += step) {
            Value address = out.offset(
                    scalarOf(value.operand(0)), (long) first * load.scalar().bytes());
            Value part = out.emit(load, value.type().times(step), address);
            for (int lane = 0; lane < step; lane++) results.add(out.extract(part, lane));
        }
        return results;
    }

    private List<Value> store(Builder out, Op.Store store, Value value) {
        int step = lanesAtOnce(store.scalar(), value.accessed());
        List<Value> stored = lanesOf(value.operand(1));
        for (int first = 0; first < stored.size(); first += step) {
            Value address = out.offset(
                    scalarOf(value.operand(0)), (long) first * store.scalar().bytes());
            out.emit(
                    store,
                    Type.VOID,
                    address,
                    out.pack(stored.subList(first, first + step).toArray(Value[]::new)));
        }
        return List.of();
    }
}
