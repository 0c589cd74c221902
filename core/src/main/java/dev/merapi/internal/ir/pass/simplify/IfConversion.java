package dev.merapi.internal.ir.pass.simplify;

import dev.merapi.internal.ir.Block;
import dev.merapi.internal.ir.Builder;
import dev.merapi.internal.ir.Edge;
import dev.merapi.internal.ir.Effect;
import dev.merapi.internal.ir.Op;
import dev.merapi.internal.ir.Procedure;
import dev.merapi.internal.ir.Terminator;
import dev.merapi.internal.ir.Value;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Turns branches over a little arithmetic into selections, and nested tests with one exit into one test. No operation
 * traps, so computing both sides is safe. Straight code lets a device keep more loads in flight.
 */
public final class IfConversion {
    private static final int MAX_ARM_COST = 8;

    private final Map<Block, Integer> entries = new HashMap<>();
    private final Substitution merged = new Substitution();
    private final Set<Value> arguments;

    private IfConversion(Procedure procedure) {
        arguments = procedure.isKernel() ? Set.copyOf(procedure.parameters()) : Set.of();
    }

    /** Gives whether anything changed. */
    public static boolean run(Procedure procedure) {
        IfConversion pass = new IfConversion(procedure);
        for (Block block : procedure.blocks().reversed()) block.replaceEdges(IfConversion::shorten);
        List<Block> blocks = procedure.blocks();
        for (Block block : blocks) {
            for (Edge edge : block.terminator().edges()) pass.count(edge.target(), 1);
        }
        boolean changed = false;
        for (Block block : blocks.reversed()) {
            while (block.terminator() instanceof Terminator.Branch branch && pass.convert(block, branch))
                changed = true;
        }
        if (changed) pass.merged.applyTo(procedure.blocks());
        return changed;
    }

    /** Skips an empty block, so that the tests of {@code a || b} are seen to share their exit. */
    private static Edge shorten(Edge edge) {
        Block target = edge.target();
        boolean empty = target.body().isEmpty() && target.parameters().isEmpty();
        return empty
                        && target.terminator() instanceof Terminator.Jump(Edge onward)
                        && onward.arguments().isEmpty()
                ? onward
                : edge;
    }

    private void count(Block target, int change) {
        entries.put(target, entries.getOrDefault(target, 0) + change);
    }

    private boolean convert(Block block, Terminator.Branch branch) {
        Edge whenTrue = through(branch.ifTrue());
        Edge whenFalse = through(branch.ifFalse());
        Builder out = new Builder(block);
        if (whenTrue.target().equals(whenFalse.target())) {
            if (!whenTrue.equals(branch.ifTrue())) absorb(block, branch.ifTrue());
            if (!whenFalse.equals(branch.ifFalse())) absorb(block, branch.ifFalse());
            Edge joined = join(out, branch.condition(), whenTrue, whenFalse);
            block.terminate(new Terminator.Jump(joined));
            if (entries.getOrDefault(joined.target(), 0) == 1) {
                absorb(block, joined);
                block.terminate(joined.target().terminator());
            }
            return true;
        }
        if (testsArgument(branch.condition())) return false;
        return combine(out, branch.condition(), branch.ifTrue(), branch.ifFalse(), true)
                || combine(out, branch.condition(), branch.ifFalse(), branch.ifTrue(), false);
    }

    /** All threads agree on such a test, so it is cheaper than the one that it skips. */
    private boolean testsArgument(Value condition) {
        return condition.op() instanceof Op.Compare
                && condition.operands().stream()
                        .allMatch(operand -> operand.isConstant() || arguments.contains(operand));
    }

    /** Merges the test behind {@code toArm} into this one, if it shares the target of {@code other}. */
    private boolean combine(Builder out, Value condition, Edge toArm, Edge other, boolean armWhen) {
        if (!isCheap(toArm) || !(toArm.target().terminator() instanceof Terminator.Branch inner)) return false;
        boolean sharedWhenFalse = inner.ifFalse().target().equals(other.target());
        if (!sharedWhenFalse && !inner.ifTrue().target().equals(other.target())) return false;
        absorb(out.block(), toArm);
        Value reached = armWhen ? condition : out.unary(Op.Unary.NOT, condition);
        Value onward = sharedWhenFalse ? inner.condition() : out.unary(Op.Unary.NOT, inner.condition());
        Edge shared = join(out, reached, sharedWhenFalse ? inner.ifFalse() : inner.ifTrue(), other);
        out.block()
                .terminate(new Terminator.Branch(
                        out.binary(Op.Binary.AND, reached, onward),
                        sharedWhenFalse ? inner.ifTrue() : inner.ifFalse(),
                        shared));
        return true;
    }

    /** The edge that leaves a cheap arm, or the given one if there is no such arm. */
    private Edge through(Edge edge) {
        return isCheap(edge) && edge.target().terminator() instanceof Terminator.Jump(Edge onward) ? onward : edge;
    }

    private boolean isCheap(Edge edge) {
        if (entries.getOrDefault(edge.target(), 0) != 1) return false;
        int cost = 0;
        for (Value value : edge.target().body()) {
            if (!value.effects().mayMove() || value.effects().has(Effect.SLOW)) return false;
            if (!value.operands().isEmpty() && ++cost > MAX_ARM_COST) return false;
        }
        return true;
    }

    /** Moves the instructions of a block that only this edge reaches. */
    private void absorb(Block block, Edge edge) {
        for (int i = 0; i < edge.arguments().size(); i++)
            merged.replace(edge.target().parameters().get(i), edge.arguments().get(i));
        block.body().addAll(edge.target().body());
        edge.target().body().clear();
    }

    private Edge join(Builder out, Value condition, Edge whenTrue, Edge whenFalse) {
        List<Value> arguments = new ArrayList<>();
        for (int i = 0; i < whenTrue.arguments().size(); i++) {
            Value a = whenTrue.arguments().get(i);
            Value b = whenFalse.arguments().get(i);
            arguments.add(a.equals(b) ? a : out.select(condition, a, b));
        }
        count(whenTrue.target(), -1);
        return new Edge(whenTrue.target(), arguments);
    }
}
