package dev.merapi.internal.emit.jvm;

import dev.merapi.internal.artifact.LaneCode;
import dev.merapi.internal.ir.Block;
import dev.merapi.internal.ir.Builder;
import dev.merapi.internal.ir.Dominators;
import dev.merapi.internal.ir.Edge;
import dev.merapi.internal.ir.Op;
import dev.merapi.internal.ir.Procedure;
import dev.merapi.internal.ir.Reachability;
import dev.merapi.internal.ir.Terminator;
import dev.merapi.internal.ir.Type;
import dev.merapi.internal.ir.Value;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;

/**
 * Moves a {@link LongLoop} into a function that runs one strip of its trips, and calls that until the loop ends.
 *
 * <p>HotSpot compiles a method that is stuck in a loop for that loop's sake, with all the others in it. It drops that
 * code at the loop's end, which it has never seen, and compiles the method again for the next loop and for the next
 * call. A method that has one loop and often returns is compiled once.
 */
final class Strips {
    /** Each way out of the function writes every result. */
    private static final int MAX_RESULTS_WRITTEN = 256;

    private static final int MAX_RESULTS_FOR_LANES = 4096;

    /** A strip's results are the exit, the bound, and then its outputs, which begin with the header's parameters. */
    static final int FIRST_OUTPUT = 2;

    /**
     * What has become of a loop.
     *
     * @param pace gives the length of the next strip. In the IR that is a constant, and its method asks {@link Pace}. That of an independent loop takes the trips that are left
     * @param counter which of the strip's parameters it is
     */
    record Cut(Procedure strip, Procedure pace, Pace.Start start, int counter, boolean isIndependent) {}

    private final Procedure kernel;
    private final LongLoop loop;
    private final Dominators graph;
    private final List<Block> outside = new ArrayList<>();
    /** The edges that leave the loop, of which the first is the header's. */
    private final List<Edge> exits = new ArrayList<>();
    /** The loop's values that are needed after a strip. */
    private final Set<Value> outputs = new LinkedHashSet<>();
    /** The kernel's values that the loop needs, each with the function's parameter for it. */
    private final Map<Value, Value> inputs = new LinkedHashMap<>();

    private final Block entry = new Block();
    private final Builder prologue = new Builder(entry);

    private Strips(Procedure kernel, LongLoop loop) {
        this.kernel = kernel;
        this.loop = loop;
        graph = new Dominators(kernel);
        outputs.addAll(loop.header().parameters());
        for (Block block : graph.blocks()) {
            if (!loop.contains(block)) {
                outside.add(block);
                noteOutputs(block.reads());
                continue;
            }
            for (Edge edge : block.terminator().edges()) {
                if (loop.contains(edge.target())) continue;
                exits.add(edge);
                noteOutputs(edge.arguments());
            }
        }
    }

    private void noteOutputs(List<Value> values) {
        for (Value value : values) {
            if (loop.defines(value)) outputs.add(value);
        }
    }

    /** Rewrites a kernel's long loops. */
    static List<Cut> cut(Procedure kernel) {
        List<Cut> cuts = new ArrayList<>();
        for (LongLoop loop : LongLoop.in(kernel)) {
            if (cuts.size() == Pace.MAX_LOOPS) break;
            Strips strips = new Strips(kernel, loop);
            int most = loop.isIndependent() ? MAX_RESULTS_FOR_LANES : MAX_RESULTS_WRITTEN;
            if (strips.exits.size() * strips.outputs.size() <= most) cuts.add(strips.replaceLoop());
        }
        return cuts;
    }

    private Cut replaceLoop() {
        Builder constant = new Builder(new Block());
        if (loop.isIndependent()) constant.block().addParameter(Type.I64);
        constant.returns(constant.i64(Pace.TRIPS));
        Procedure pace = Procedure.function("pace", List.of(Type.I64), constant.block());
        Pace.Start start = loop.nests() ? Pace.Start.NEST : loop.isStream() ? Pace.Start.STREAM : Pace.Start.IRREGULAR;
        List<Value> first = new ArrayList<>();
        for (Value parameter : loop.header().parameters()) first.add(entry.addParameter(parameter.type()));
        Value most = entry.addParameter(Type.I64);
        Value end = hoist(loop.bound());
        Procedure strip = strip(first, most, end);
        callInstead(allStrips(strip, pace, end));
        return new Cut(strip, pace, start, loop.counterIndex(), loop.isIndependent());
    }

    /** Puts a call in the loop's place, and goes on at the exit that it names. */
    private void callInstead(Procedure function) {
        Block start = blockLike(loop.header().parameters());
        Builder out = new Builder(start);
        List<Value> arguments = new ArrayList<>(start.parameters());
        arguments.addAll(inputs.keySet());
        List<Value> results = out.call(function, arguments.toArray(new Value[0]));
        UnaryOperator<Value> result = among(results);
        for (int exit = exits.size() - 1; exit > 0; exit--) {
            Block next = new Block();
            Value taken = out.compare(Op.Compare.EQUAL, results.getFirst(), out.i32(exit));
            out.block().terminate(new Terminator.Branch(taken, exits.get(exit).map(result), new Edge(next)));
            out.moveTo(next);
        }
        out.block().terminate(new Terminator.Jump(exits.getFirst().map(result)));
        for (Block block : outside) {
            block.replaceReads(result);
            block.replaceEdges(edge -> edge.target().equals(loop.header()) ? new Edge(start, edge.arguments()) : edge);
        }
    }

    /** Runs the whole loop. As a function of its own, it does not make the kernel's large method hot. */
    private Procedure allStrips(Procedure strip, Procedure pace, Value end) {
        Block start = blockLike(loop.header().parameters());
        Block again = blockLike(loop.header().parameters());
        start.terminate(new Terminator.Jump(new Edge(again, start.parameters())));
        Builder out = new Builder(again);
        List<Value> arguments = new ArrayList<>(again.parameters());
        Map<Value, Value> given = new LinkedHashMap<>();
        for (Value input : inputs.values()) given.put(input, start.addParameter(input.type()));
        Value first = arguments.get(loop.counterIndex());
        Value trips = (loop.isIndependent()
                        ? out.call(pace, out.binary(Op.Binary.SUBTRACT, repeat(end, out, given), first))
                        : out.call(pace))
                .getFirst();
        arguments.add(trips);
        arguments.addAll(given.values());
        List<Value> results = out.call(strip, arguments.toArray(new Value[0]));
        UnaryOperator<Value> result = among(results);
        Block done = new Block();
        done.terminate(new Terminator.Return(results));
        Value reached = result.apply(loop.counter());
        Value stripEnd = out.binary(Op.Binary.ADD, first, trips);
        // A strip that has run all its trips has left by the header.
        Value unfinished = out.binary(
                Op.Binary.AND,
                out.compare(Op.Compare.EQUAL, reached, stripEnd),
                out.compare(Op.Compare.LESS, reached, results.get(1)));
        if (loop.isIndependent()) {
            Value paused = out.compare(Op.Compare.EQUAL, results.getFirst(), out.i32(LaneCode.PAUSED));
            unfinished = out.binary(Op.Binary.OR, unfinished, paused);
        }
        Edge back = new Edge(again, loop.header().parameters()).map(result);
        again.terminate(new Terminator.Branch(unfinished, back, new Edge(done)));
        return Procedure.function("strips", strip.results(), start);
    }

    /** Computes once more what the strip's prologue does, from other parameters. */
    private static Value repeat(Value value, Builder out, Map<Value, Value> parameters) {
        Value given = parameters.get(value);
        if (given != null) return given;
        Value[] operands = new Value[value.operands().size()];
        for (int i = 0; i < operands.length; i++) operands[i] = repeat(value.operand(i), out, parameters);
        return out.emit(value.op(), value.type(), operands);
    }

    /** Gives for each output its place in a call's results, and leaves other values as they are. */
    private UnaryOperator<Value> among(List<Value> results) {
        Map<Value, Value> places = new HashMap<>();
        for (Value output : outputs) places.put(output, results.get(FIRST_OUTPUT + places.size()));
        return value -> places.getOrDefault(value, value);
    }

    private static Block blockLike(List<Value> parameters) {
        Block block = new Block();
        for (Value parameter : parameters) block.addParameter(parameter.type());
        return block;
    }

    /** Takes the loop's blocks. Its parameters are the header's, the strip's length, and the inputs. */
    private Procedure strip(List<Value> start, Value most, Value end) {
        List<Block> blocks = new ArrayList<>(loop.blocks());
        int exit = 0;
        for (Block block : loop.blocks()) {
            // A variable belongs to the procedure that names it, so what has no operands stays in the kernel.
            for (Value value : block.body()) {
                if (value.isFree()) kernel.entry().body().addFirst(value);
            }
            block.body().removeIf(Value::isFree);
            IdentityHashMap<Edge, Edge> leaving = new IdentityHashMap<>();
            for (Edge edge : block.terminator().edges()) {
                if (loop.contains(edge.target())) continue;
                blocks.add(returning(exit++, block));
                leaving.put(edge, new Edge(blocks.getLast()));
            }
            block.replaceEdges(edge -> leaving.getOrDefault(edge, edge));
            block.replaceReads(this::inside);
        }
        TripCount.introduce(loop, blocks, prologue, start, end, most);

        List<Type> results = new ArrayList<>(List.of(Type.I32, Type.I64));
        for (Value output : outputs) results.add(output.type());
        return Procedure.function("strip", results, entry);
    }

    /** What stands in the function for a value that the loop reads. */
    private Value inside(Value value) {
        if (loop.defines(value)) return value;
        if (value.isConstant()) return prologue.constant(value.type(), value.bits());
        return inputs.computeIfAbsent(value, _ -> entry.addParameter(value.type()));
    }

    /** Computes before the loop what is the same on every trip. */
    private Value hoist(Value value) {
        if (!loop.defines(value)) return inside(value);
        Value[] operands = new Value[value.operands().size()];
        for (int i = 0; i < operands.length; i++) operands[i] = hoist(value.operand(i));
        return prologue.emit(value.op(), value.type(), operands);
    }

    /** What is read after an exit, before the loop is entered again. After the header's, that may be the next strip. */
    private Set<Value> readAfter(int exit) {
        Set<Value> read = new HashSet<>(exit == 0 ? loop.header().parameters() : List.of(loop.counter()));
        read.addAll(exits.get(exit).arguments());
        read.addAll(Reachability.readFrom(exits.get(exit).target(), loop.header()));
        return read;
    }

    /** It gives 0 for what is not read after the exit, as all is that has not been computed on the way there. */
    private Block returning(int exit, Block from) {
        Set<Value> read = readAfter(exit);
        Builder out = new Builder(new Block());
        List<Value> results = new ArrayList<>(List.of(out.i32(exit), inside(loop.bound())));
        for (Value output : outputs)
            results.add(
                    read.contains(output) && graph.dominates(loop.blockOf(output), from)
                            ? output
                            : out.constant(output.type(), 0));
        out.block().terminate(new Terminator.Return(results));
        return out.block();
    }
}
