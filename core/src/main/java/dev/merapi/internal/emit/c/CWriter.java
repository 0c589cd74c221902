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
import dev.merapi.internal.ir.Uniformity;
import dev.merapi.internal.ir.Value;
import dev.merapi.internal.ir.Variable;
import dev.merapi.internal.kernel.AtomicKind;
import dev.merapi.internal.kernel.BlockShape;
import dev.merapi.internal.kernel.Coordinate;
import dev.merapi.internal.kernel.Scalar;
import dev.merapi.internal.kernel.Scope;
import dev.merapi.internal.kernel.Space;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntFunction;

/** Prints one procedure: a label for each block and a statement for each operation, so that C has nothing to fuse. */
final class CWriter {
    private final Procedure procedure;
    private final CSymbols symbols;
    private final Frame locals;
    private final CExpressions expressions;
    private final CAccesses accesses;
    private final Collectives collectives;
    private final Map<Block, String> labels = new HashMap<>();

    CWriter(Procedure procedure, CSymbols symbols) {
        this.procedure = procedure;
        this.symbols = symbols;
        locals = symbols.privatesOf(procedure);
        expressions = new CExpressions(symbols.dialect());
        accesses = new CAccesses(expressions);
        boolean direct = symbols.dialect().has(Target.Feature.ENDED_THREADS)
                || Uniformity.divergentCollectives(procedure, Uniformity.Group.WHOLE_BLOCK)
                        .isEmpty();
        collectives = direct ? new Collectives.Direct() : new Rounds();
    }

    String kernel(BlockShape shape) {
        List<Value> parameters = procedure.parameters();
        boolean warps = procedure.instructions().stream().anyMatch(value -> Needs.knowsWarps(value));
        String attributes = (shape.threads() > 0 ? "BLOCK_SHAPE(" + shape.threads() + ") " : "")
                + (warps ? "WARP_SHAPE(" + symbols.warpSize() + ") " : "");
        return "\ntypedef struct { u64 at[" + Math.max(1, parameters.size()) + "]; } Words;\n\nKERNEL " + attributes
                + symbols.name(procedure) + "(Words words SHARED_PARAMETER) {\n    SHARED_DECLARATION\n"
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
        for (Block block : procedure.blocks()) {
            code.append(label(block)).append(":\n");
            for (Value value : block.body()) {
                if (!value.isConstant())
                    code.append("    ").append(statement(value)).append('\n');
                if (hidden.contains(value))
                    code.append("    ").append(expressions.hide(value)).append('\n');
            }
            code.append("    ").append(terminator(block.terminator())).append('\n');
        }
        String frame = locals.bytes() == 0 || symbols.borrowsPrivates(procedure)
                ? ""
                : "    u64 locals[" + locals.bytes() / Long.BYTES + "] __attribute__((aligned(16)));\n";
        return frame + expressions.declarations(symbols) + received + collectives.around(code.toString()) + "}\n";
    }

    private String label(Block block) {
        return labels.computeIfAbsent(block, _ -> "b" + labels.size());
    }

    private String terminator(Terminator terminator) {
        return switch (terminator) {
            case Terminator.Jump(Edge edge) -> follow(edge);
            case Terminator.Branch(Value condition, Edge ifTrue, Edge ifFalse) ->
                "if (" + expressions.name(condition) + ") " + follow(ifTrue) + " else " + follow(ifFalse);
            case Terminator.Return(List<Value> results) ->
                procedure.isKernel() ? collectives.end() : CCalls.giveBack(procedure, symbols, names(results));
            case Terminator.Abort _ -> collectives.end();
            case Terminator.Fault _ -> throw new IllegalArgumentException("a fault was not lowered");
        };
    }

    /** Reads all arguments before it writes any parameter. */
    private String follow(Edge edge) {
        String jump = "goto " + label(edge.target()) + ";";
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

    private String statement(Value value) {
        String[] in = names(value.operands());
        return switch (value.op()) {
            case Op.Address(Variable variable) ->
                assign(value, Integer.toString(frame(variable.space()).offset(variable)));
            case Op.Position(Coordinate coordinate, int axis) ->
                assign(value, coordinate + "(" + axis + ", " + "xyz".charAt(axis) + ")");
            case Op.LaneIndex _ -> assign(value, "LANE_INDEX()");
            case Op.Select _ -> assign(value, in[0] + " ? " + in[1] + " : " + in[2]);
            case Op.Fma _ -> assign(value, call("fma", in));
            case Op.Unary op -> assign(value, expressions.unary(op, value));
            case Op.Approximate op -> assign(value, call("FAST_" + op, in));
            case Op.Binary op -> assign(value, expressions.binary(op, value));
            case Op.Compare op -> assign(value, expressions.compare(op, value));
            case Op.Convert op -> assign(value, expressions.convert(op, value));
            case Op.Load(Space space, Scalar scalar) -> assign(value, accesses.place(space, scalar, value));
            case Op.Store(Space space, Scalar scalar) -> accesses.place(space, scalar, value) + " = " + in[1] + ";";
            case Op.Prefetch _ -> "";
            case Op.AtomicLoad(Space space) -> assign(value, accesses.atomicPlace(space, value.type(), value));
            case Op.AtomicStore(Space space) ->
                accesses.atomicPlace(space, value.operand(1).type(), value) + " = " + in[1] + ";";
            case Op.Atomic(Space space, AtomicKind kind) -> accesses.update(space, kind, value);
            case Op.CompareAndExchange(Space space) ->
                assign(value, accesses.compareAndExchange(space, value, in[1], in[2]));
            case Op.Fence(Scope scope) -> "FENCE_" + scope + "();";
            case Op.Barrier _ -> collectives.barrier();
            case Op.WarpBarrier _ -> collectives.warpBarrier();
            case Op.Shuffle _ ->
                collectives.shuffle(expressions.name(value), in[0], in[1] + " & " + (symbols.warpSize() - 1));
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

    private Frame frame(Space space) {
        return space == Space.SHARED ? symbols.shared() : space == Space.CONSTANT ? symbols.tables() : locals;
    }
}
