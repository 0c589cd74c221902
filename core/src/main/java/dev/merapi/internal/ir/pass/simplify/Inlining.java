package dev.merapi.internal.ir.pass.simplify;

import dev.merapi.error.ComputeException;
import dev.merapi.error.ErrorCode;
import dev.merapi.internal.ir.Block;
import dev.merapi.internal.ir.CallGraph;
import dev.merapi.internal.ir.Dominators;
import dev.merapi.internal.ir.Edge;
import dev.merapi.internal.ir.Effect;
import dev.merapi.internal.ir.Effects;
import dev.merapi.internal.ir.Loops;
import dev.merapi.internal.ir.Op;
import dev.merapi.internal.ir.Procedure;
import dev.merapi.internal.ir.Terminator;
import dev.merapi.internal.ir.Type;
import dev.merapi.internal.ir.Value;
import dev.merapi.internal.ir.Variable;
import dev.merapi.internal.kernel.Space;
import dev.merapi.internal.report.Location;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Copies into its callers each function in which a thread may wait for others. Only a kernel can wait on the CPU and in
 * OpenCL's rounds, which set a thread aside there.
 */
public final class Inlining {
    private final @Nullable Location site;
    private final Map<Value, Value> values = new HashMap<>();
    private final Map<Block, Block> blocks = new HashMap<>();
    private final Map<Variable, Variable> variables = new HashMap<>();

    private Inlining(@Nullable Location site) {
        this.site = site;
    }

    /** Throws UNSUPPORTED_CODE for a recursive function with a barrier or a warp operation. */
    public static void run(Procedure kernel) {
        CallGraph graph = new CallGraph(kernel);
        Set<Procedure> waiting = new HashSet<>();
        for (Procedure procedure : graph.procedures()) {
            if (!Collections.disjoint(waiting, graph.calleesOf(procedure))) inlineInto(procedure, waiting);
            if (procedure.isKernel() || !waits(procedure)) continue;
            if (!graph.isRecursive(procedure)) waiting.add(procedure);
            else if (procedure.effects().converges()) {
                throw new ComputeException(
                        ErrorCode.UNSUPPORTED_CODE,
                        procedure.name() + " calls itself, so it cannot have a barrier or a warp operation");
            }
        }
    }

    /** Copies all that a procedure calls into it. None of that may recurse. */
    public static void all(Procedure root) {
        List<Procedure> procedures = root.withCallees();
        for (Procedure procedure : procedures) inlineInto(procedure, Set.copyOf(procedures));
    }

    private static boolean waits(Procedure function) {
        Effects effects = function.effects();
        if (effects.converges()) return true;
        return (effects.polls() || effects.has(Effect.ORDERS))
                && !new Loops(new Dominators(function)).all().isEmpty();
    }

    private static void inlineInto(Procedure caller, Set<Procedure> functions) {
        Substitution results = new Substitution();
        Map<Value, Block> returns = new HashMap<>();
        for (Block first : caller.blocks()) {
            Terminator end = first.terminator();
            List<Value> body = List.copyOf(first.body());
            first.body().clear();
            Block block = first;
            for (Value value : body) {
                if (value.op() instanceof Op.Call(Procedure callee) && functions.contains(callee)) {
                    Block after = new Block();
                    for (Type type : callee.results()) after.addParameter(type);
                    Block entry = new Inlining(value.location()).copy(callee, after);
                    block.terminate(new Terminator.Jump(new Edge(entry, value.operands())));
                    block = after;
                    returns.put(value, after);
                    if (callee.results().size() == 1)
                        results.replace(value, after.parameters().getFirst());
                } else if (value.op() instanceof Op.Result(int index) && returns.containsKey(value.operand(0))) {
                    results.replace(value, block.parameters().get(index));
                } else {
                    block.body().add(value);
                }
            }
            block.terminate(end);
        }
        results.applyTo(caller.blocks());
    }

    /** Gives the entry of a copy whose returns jump to {@code after}. */
    private Block copy(Procedure function, Block after) {
        List<Block> originals = function.blocks();
        for (Block original : originals) blocks.put(original, new Block());
        for (Block original : originals) {
            Block copy = copyOf(original);
            for (Value parameter : original.parameters()) values.put(parameter, copy.addParameter(parameter.type()));
            for (Value value : original.body()) {
                Value[] operands = copiesOf(value.operands()).toArray(Value[]::new);
                copy.body()
                        .add(new Value(
                                copyOf(value.op()), value.type(), Location.join(value.location(), site), operands));
                values.put(value, copy.body().getLast());
            }
            copy.terminate(
                    switch (original.terminator()) {
                        case Terminator.Return(List<Value> results) ->
                            new Terminator.Jump(new Edge(after, copiesOf(results)));
                        case Terminator.Fault fault ->
                            new Terminator.Fault(
                                    fault.exception(), Location.join(fault.location(), site), copiesOf(fault.values()));
                        case Terminator other ->
                            other.map(
                                    this::copyOf, edge -> new Edge(copyOf(edge.target()), copiesOf(edge.arguments())));
                    });
        }
        return copyOf(function.entry());
    }

    /** A private variable belongs to one procedure. */
    private Op copyOf(Op op) {
        if (!(op instanceof Op.Address(Variable variable)) || variable.space() != Space.PRIVATE) return op;
        return new Op.Address(variables.computeIfAbsent(
                variable, _ -> Variable.of(Space.PRIVATE, variable.bytes(), variable.alignment())));
    }

    private Block copyOf(Block block) {
        return Objects.requireNonNull(blocks.get(block));
    }

    private Value copyOf(Value value) {
        return Objects.requireNonNull(values.get(value));
    }

    private List<Value> copiesOf(List<Value> originals) {
        return originals.stream().map(this::copyOf).toList();
    }
}
