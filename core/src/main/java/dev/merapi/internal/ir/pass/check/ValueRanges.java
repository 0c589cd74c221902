package dev.merapi.internal.ir.pass.check;

import dev.merapi.internal.ir.Block;
import dev.merapi.internal.ir.Dominators;
import dev.merapi.internal.ir.Edge;
import dev.merapi.internal.ir.KnownBits;
import dev.merapi.internal.ir.Op;
import dev.merapi.internal.ir.Terminator;
import dev.merapi.internal.ir.Value;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The range of an integer in one block: {@link KnownBits} narrowed by the branches that lead there, and by induction. */
final class ValueRanges {
    private static final int MAX_DEPTH = 6;

    /** Bounds the facts kept for one value, so that a long chain of tests takes linear time. */
    private static final int MAX_FACTS = 8;

    record Range(long min, long max) {
        Range within(Range other) {
            return new Range(/* min= */ Math.max(min, other.min), /* max= */ Math.min(max, other.max));
        }

        /** Whether sums and products of two such ranges fit a long. */
        private boolean fitsInt() {
            return min == (int) min && max == (int) max;
        }
    }

    /** Holds in all that {@code block} dominates. */
    private record Fact(Block block, Range range) {}

    private final Dominators graph;
    private final KnownBits known;
    private final Map<Value, Deque<Fact>> facts = new HashMap<>();

    ValueRanges(Dominators graph, KnownBits known) {
        this.graph = graph;
        this.known = known;
        for (Block block : graph.blocks()) {
            if (!(block.terminator() instanceof Terminator.Branch branch)) continue;
            assume(branch.condition(), true, branch.ifTrue().target(), MAX_DEPTH);
            assume(branch.condition(), false, branch.ifFalse().target(), MAX_DEPTH);
        }
        for (Block block : graph.blocks().subList(1, graph.blocks().size())) {
            for (int i = 0; i < block.parameters().size(); i++) {
                if (block.parameters().get(i).type().isInteger()) induce(block, i);
            }
        }
    }

    private void assume(Value condition, boolean holds, Block block, int depth) {
        if (depth == 0 || graph.predecessors(block).size() != 1) return;
        if (condition.op() == Op.Unary.NOT) {
            assume(condition.operand(0), !holds, block, depth - 1);
        } else if (condition.op() == (holds ? Op.Binary.AND : Op.Binary.OR)) {
            for (Value part : condition.operands()) assume(part, holds, block, depth - 1);
        } else if (condition.op() instanceof Op.Compare op && op != Op.Compare.EQUAL && op != Op.Compare.NOT_EQUAL) {
            Value low = condition.operand(holds ? 0 : 1);
            Value high = condition.operand(holds ? 1 : 0);
            if (!low.type().isInteger() || (op.isUnsigned() && !known.isNonNegative(high))) return;
            int gap = (op == Op.Compare.LESS || op == Op.Compare.UNSIGNED_LESS) == holds ? 1 : 0;
            // A bound that wraps here is the widest of all, and so says nothing.
            note(low, block, new Range(op.isUnsigned() ? 0 : Long.MIN_VALUE, known.max(high) - gap));
            if (!op.isUnsigned()) note(high, block, new Range(known.min(low) + gap, Long.MAX_VALUE));
        }
    }

    private void note(Value value, Block block, Range range) {
        Deque<Fact> noted = facts.computeIfAbsent(value, _ -> new ArrayDeque<>());
        if (noted.size() <= MAX_FACTS) noted.add(new Fact(block, range));
    }

    /** A parameter stays above its first values if it only ever steps up without wrapping, and the other way round. */
    private void induce(Block block, int index) {
        Value parameter = block.parameters().get(index);
        Range all = new Range(known.min(parameter), known.max(parameter));
        long min = all.max;
        long max = all.min;
        for (Block source : graph.predecessors(block)) {
            for (Edge edge : source.terminator().edges()) {
                if (!edge.target().equals(block)) continue;
                Value argument = edge.arguments().get(index);
                Range range = of(argument, source);
                boolean steps =
                        argument.op() == Op.Binary.ADD && argument.operand(0).equals(parameter);
                Range step = steps ? of(argument.operand(1), source) : all;
                Range before = of(parameter, source);
                if (step.min < 0 || before.max > all.max - step.max) min = Math.min(min, range.min);
                if (step.max > 0 || before.min < all.min - step.min) max = Math.max(max, range.max);
            }
        }
        note(parameter, block, new Range(min, max));
    }

    Range of(Value value, Block at) {
        return of(value, at, MAX_DEPTH);
    }

    private Range of(Value value, Block at, int depth) {
        Range range = new Range(known.min(value), known.max(value));
        if (value.isConstant()) return range;
        Deque<Fact> noted = facts.get(value);
        if (noted != null) {
            for (Fact fact : noted) {
                if (graph.dominates(fact.block, at)) range = range.within(fact.range);
            }
        }
        Range derived = depth == 0 ? null : derive(value, at, depth - 1);
        return derived != null && (value.type().isWide() || derived.fitsInt()) ? range.within(derived) : range;
    }

    /** The range of an operation's exact result, before it wraps. */
    private @Nullable Range derive(Value value, Block at, int depth) {
        Op op = value.op();
        if (op == Op.Convert.CAST && value.operand(0).type().isInteger()) return of(value.operand(0), at, depth);
        if (op != Op.Binary.ADD && op != Op.Binary.SUBTRACT && op != Op.Binary.MULTIPLY && op != Op.Binary.SHIFT_LEFT)
            return null;
        Range a = of(value.operand(0), at, depth);
        Range b = of(value.operand(1), at, depth);
        if (!a.fitsInt() || !b.fitsInt()) return null;
        if (op == Op.Binary.ADD) return new Range(a.min + b.min, a.max + b.max);
        if (op == Op.Binary.SUBTRACT) return new Range(a.min - b.max, a.max - b.min);
        if (a.min < 0 || b.min < 0) return null;
        if (op == Op.Binary.MULTIPLY) return new Range(a.min * b.min, a.max * b.max);
        return b.max < 32 ? new Range(a.min << b.min, a.max << b.max) : null;
    }
}
