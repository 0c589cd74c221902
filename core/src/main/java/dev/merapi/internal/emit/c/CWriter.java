package dev.merapi.internal.emit.c;

import static dev.merapi.internal.emit.c.CExpressions.call;
import static dev.merapi.internal.emit.c.CExpressions.type;

import dev.merapi.internal.artifact.Target;
import dev.merapi.internal.emit.Frame;
import dev.merapi.internal.emit.Hazards;
import dev.merapi.internal.ir.Block;
import dev.merapi.internal.ir.Edge;
import dev.merapi.internal.ir.KnownBits;
import dev.merapi.internal.ir.Op;
import dev.merapi.internal.ir.Procedure;
import dev.merapi.internal.ir.Terminator;
import dev.merapi.internal.ir.Type;
import dev.merapi.internal.ir.Value;
import dev.merapi.internal.ir.Variable;
import dev.merapi.internal.ir.pass.lowering.Meetings;
import dev.merapi.internal.kernel.AtomicKind;
import dev.merapi.internal.kernel.BlockShape;
import dev.merapi.internal.kernel.Coordinate;
import dev.merapi.internal.kernel.Scalar;
import dev.merapi.internal.kernel.Scope;
import dev.merapi.internal.kernel.Space;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Prints one procedure: a label for each block and a statement for each operation, so that C has nothing to fuse. */
final class CWriter {
    private final Procedure procedure;
    private final CSymbols symbols;
    private final Frame locals;
    private final CExpressions expressions;
    private final CAccesses accesses;
    private final Collectives collectives;
    private final Meetings.Plan meetings;
    private final int exchangedWords;
    private final Map<Copy, String> labels = new HashMap<>();

    /** A block as it is printed. A doomed one has a copy for each meeting that its thread may go on to. */
    private record Copy(Block block, @Nullable Value meeting) {}

    /** The plan is null for a kernel whose threads must meet, and are not proven to stay together. */
    CWriter(Procedure procedure, CSymbols symbols, Meetings.@Nullable Plan plan) {
        this.procedure = procedure;
        this.symbols = symbols;
        locals = symbols.privatesOf(procedure);
        expressions = new CExpressions(symbols.dialect());
        accesses = new CAccesses(expressions, symbols.dialect().target());
        boolean inStep = procedure.isKernel() && !symbols.dialect().has(Target.Feature.ENDED_THREADS);
        meetings = plan == null ? Meetings.Plan.NONE : plan;
        collectives = plan == null
                ? new Rounds()
                : new Collectives.Direct(
                        plan.barriers().values().stream().distinct().toList());
        exchangedWords = inStep && plan != null ? Exchange.wordsOf(mostThreads()) : 1;
    }

    private int mostThreads() {
        int threads = symbols.code().shape().threads();
        return threads > 0 ? threads : symbols.dialect().target().maxBlockSize();
    }

    String kernel() {
        BlockShape shape = symbols.code().shape();
        List<Value> parameters = procedure.parameters();
        boolean warps = procedure.instructions().stream().anyMatch(value -> Needs.knowsWarps(value));
        String attributes = (shape.threads() > 0
                        ? "BLOCK_SHAPE(" + shape.threads() + "," + Math.max(1, shape.blocksPerUnit()) + ") "
                        : "")
                + (warps ? "WARP_SHAPE(" + symbols.warpSize() + ") " : "");
        int words = procedure.blocks().stream()
                .flatMap(block -> Exchange.gather(block.body(), exchangedWords).stream())
                .filter(step -> step.getFirst().op() instanceof Op.Shuffle
                        || step.getFirst().op() instanceof Op.Ballot)
                .mapToInt(List::size)
                .max()
                .orElse(0);
        String exchange = words > 0
                ? "    EXCHANGE_DECLARATION(" + words + ", " + mostThreads() + ", " + symbols.warpSize() + ")\n"
                : "";
        return "\ntypedef struct { u64 at[" + Math.max(1, parameters.size()) + "]; } Words;\n\nKERNEL " + attributes
                + symbols.name(procedure) + "(Words words SHARED_PARAMETER) {\n    SHARED_DECLARATION\n" + exchange
                + body(i -> word(parameters.get(i).type(), i));
    }

    private static String word(Type type, int index) {
        return CExpressions.fromBits(type, (type.isWide() ? "" : "(u32) ") + "words.at[" + index + "]");
    }

    String function() {
        return "\n" + CCalls.signature(procedure, symbols) + " {\n" + body(CCalls::argument);
    }

    private String body(IntFunction<String> argument) {
        StringBuilder received = new StringBuilder();
        for (int i = 0; i < procedure.parameters().size(); i++) {
            received.append("    " + assign(procedure.parameters().get(i), argument.apply(i)) + "\n");
        }
        StringBuilder code = new StringBuilder();
        Set<Value> hidden = symbols.dialect().target().has(Target.Hazard.NVIDIA_C)
                ? Hazards.ofC(procedure, new KnownBits(procedure))
                : Set.of();
        for (Value parameter : procedure.parameters()) {
            if (hidden.contains(parameter)) received.append("    " + expressions.hide(parameter) + "\n");
        }
        for (Copy copy : copies()) {
            code.append(label(copy)).append(":\n");
            for (List<Value> step : Exchange.gather(copy.block.body(), exchangedWords)) {
                if (step.getFirst().isConstant()) continue;
                code.append("    ").append(statement(step)).append('\n');
                for (Value value : step) {
                    if (hidden.contains(value))
                        code.append("    ").append(expressions.hide(value)).append('\n');
                }
            }
            code.append("    ").append(terminator(copy)).append('\n');
        }
        String frame = locals.bytes() == 0 || symbols.borrowsPrivates(procedure)
                ? ""
                : "    u64 locals[" + locals.bytes() / Long.BYTES + "] __attribute__((aligned(16)));\n";
        return frame + expressions.declarations(symbols) + received + collectives.around(code.toString()) + "}\n";
    }

    /** All that a thread can come to, in the procedure's order. */
    private List<Copy> copies() {
        Set<Copy> copies = new LinkedHashSet<>();
        Deque<Copy> open = new ArrayDeque<>(List.of(new Copy(procedure.entry(), null)));
        while (!open.isEmpty()) {
            Copy copy = open.pop();
            if (copies.add(copy)) copy.block.terminator().edges().forEach(edge -> open.add(target(copy, edge)));
        }
        Map<Block, List<Copy>> byBlock = copies.stream().collect(Collectors.groupingBy(Copy::block));
        return procedure.blocks().stream()
                .flatMap(block -> byBlock.getOrDefault(block, List.of()).stream())
                .toList();
    }

    private Copy target(Copy from, Edge edge) {
        if (!meetings.doomed().contains(edge.target())) return new Copy(edge.target(), null);
        return new Copy(
                edge.target(),
                from.meeting != null ? from.meeting : meetings.barriers().get(from.block));
    }

    private String label(Copy copy) {
        return labels.computeIfAbsent(copy, _ -> "b" + labels.size());
    }

    private String terminator(Copy copy) {
        return switch (copy.block.terminator()) {
            case Terminator.Jump(Edge edge) -> follow(copy, edge);
            case Terminator.Branch(Value condition, Edge ifTrue, Edge ifFalse) ->
                "if (" + expressions.name(condition) + ") " + follow(copy, ifTrue) + " else " + follow(copy, ifFalse);
            case Terminator.Return(List<Value> results) ->
                procedure.isKernel() ? collectives.end(null) : CCalls.giveBack(procedure, symbols, names(results));
            case Terminator.Abort _ -> collectives.end(copy.meeting);
            case Terminator.Fault _ -> throw new IllegalArgumentException("a fault was not lowered");
        };
    }

    /** Reads all arguments before it writes any parameter. */
    private String follow(Copy from, Edge edge) {
        String jump = "goto " + label(target(from, edge)) + ";";
        if (edge.arguments().isEmpty()) return jump;
        StringBuilder reads = new StringBuilder();
        StringBuilder writes = new StringBuilder();
        for (int i = 0; i < edge.arguments().size(); i++) {
            Value argument = edge.arguments().get(i);
            reads.append(type(argument.type()) + " t" + i + " = " + expressions.name(argument) + "; ");
            writes.append(assign(edge.target().parameters().get(i), "t" + i)).append(' ');
        }
        return "{ " + reads + writes + jump + " }";
    }

    private String assign(Value value, String expression) {
        return expressions.name(value) + " = " + expression + ";";
    }

    private String[] names(List<Value> values) {
        return values.stream().map(expressions::name).toArray(String[]::new);
    }

    private String statement(List<Value> step) {
        Value value = step.getFirst();
        // A packing is only a name for its lanes.
        if (value.op() instanceof Op.Pack) return "";
        if (value.op() instanceof Op.Extract(int lane)) return assign(value, accesses.lane(value.operand(0), lane));
        if (value.op() instanceof Op.Store store && value.operand(1).type().isVector())
            return accesses.storeWide(store, value);
        String[] in = names(value.operands());
        return switch (value.op()) {
            case Op.Address(Variable variable) ->
                assign(value, Integer.toString(frame(variable.space()).offset(variable)));
            case Op.Position(Coordinate coordinate, int axis) ->
                assign(value, coordinate + "(" + axis + ", " + "xyz".charAt(axis) + ")");
            case Op.LaneIndex _ -> assign(value, "LANE_INDEX(" + symbols.warpSize() + ")");
            case Op.Select _ -> assign(value, in[0] + " ? " + in[1] + " : " + in[2]);
            case Op.Fma _ -> assign(value, call("fma", in));
            case Op.Unary op -> assign(value, expressions.unary(op, value));
            case Op.Approximate op -> assign(value, call("FAST_" + op, in));
            case Op.Binary op -> assign(value, expressions.binary(op, value));
            case Op.Compare op -> assign(value, expressions.compare(op, value));
            case Op.Convert op -> assign(value, expressions.convert(op, value));
            case Op.Load(Space space, Scalar scalar) -> assign(value, accesses.place(space, scalar, value));
            case Op.Store(Space space, Scalar scalar) -> accesses.place(space, scalar, value) + " = " + in[1] + ";";
            case Op.Prefetch _ -> call("PREFETCH", in) + ";";
            case Op.AtomicLoad(Space space) -> assign(value, accesses.atomicLoad(space, value));
            case Op.AtomicStore(Space space) -> accesses.atomicStore(space, value);
            case Op.Atomic(Space space, AtomicKind kind) -> accesses.update(space, kind, value);
            case Op.CompareAndExchange(Space space) ->
                assign(value, accesses.compareAndExchange(space, value, in[1], in[2]));
            case Op.Fence(Scope scope) -> "FENCE_" + scope + "();";
            case Op.Barrier _ -> collectives.barrier(value);
            case Op.WarpBarrier _ -> collectives.warpBarrier();
            case Op.Shuffle _ ->
                collectives.shuffles(step.stream().map(this::shuffle).toList());
            case Op.Ballot _ -> collectives.ballot(expressions.name(value), in[0]);
            case Op.Call(Procedure callee) -> {
                String call = CCalls.call(callee, symbols, in);
                yield value.type() == Type.VOID ? call + ";" : assign(value, call);
            }
            case Op.Result(int index) -> assign(value, in[0] + "." + CCalls.field(index));
            case Op.Pack _,
                    Op.Extract _,
                    Op.Insert _,
                    Op.Const _,
                    Op.Parameter _,
                    Op.Print _,
                    Op.Faulted _,
                    Op.Recovered _,
                    Op.Tensor _,
                    Op.Independent _,
                    Op.Simd _,
                    Op.Bounded _,
                    Op.ReadOnlyLoad _ -> throw new IllegalArgumentException("cannot emit " + value.op());
        };
    }

    private Collectives.Shuffle shuffle(Value value) {
        String[] in = names(value.operands());
        return new Collectives.Shuffle(expressions.name(value), in[0], in[1] + " & " + (symbols.warpSize() - 1));
    }

    private Frame frame(Space space) {
        return space == Space.SHARED ? symbols.shared() : space == Space.CONSTANT ? symbols.tables() : locals;
    }
}
