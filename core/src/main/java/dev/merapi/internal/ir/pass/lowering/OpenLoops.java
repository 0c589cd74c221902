package dev.merapi.internal.ir.pass.lowering;

import dev.merapi.internal.ir.Block;
import dev.merapi.internal.ir.Dominators;
import dev.merapi.internal.ir.Edge;
import dev.merapi.internal.ir.Loops;
import dev.merapi.internal.ir.Op;
import dev.merapi.internal.ir.Terminator;
import dev.merapi.internal.ir.Value;
import dev.merapi.internal.report.Location;
import dev.merapi.internal.report.UserCode;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Finds users' loops that only their data ends, such as a walk along a linked list. On what a fault has left behind, such a
 * loop may never end.
 */
final class OpenLoops {
    /** How far a counter may lie from the comparison that tests it. */
    private static final int MOST_STEPS = 4;

    private static final Set<Op> STEPS = Set.of(
            Op.Binary.ADD,
            Op.Binary.SUBTRACT,
            Op.Binary.MULTIPLY,
            Op.Binary.DIVIDE,
            Op.Binary.UNSIGNED_DIVIDE,
            Op.Binary.SHIFT_LEFT,
            Op.Binary.SHIFT_RIGHT,
            Op.Binary.UNSIGNED_SHIFT_RIGHT);

    private final Loops.Loop loop;
    private final Set<Value> inside = new HashSet<>();

    private OpenLoops(Loops.Loop loop) {
        this.loop = loop;
        for (Block block : loop.blocks()) {
            inside.addAll(block.parameters());
            for (Value value : block.body()) {
                boolean fixed = value.effects().isPure() && Collections.disjoint(inside, value.operands());
                if (!fixed) inside.add(value);
            }
        }
    }

    static boolean isOpen(Loops.Loop loop, Dominators graph) {
        return isUsers(loop) && !new OpenLoops(loop).hasCountedExit(graph);
    }

    /** A loop of the library's that holds a user's lambda also holds code of its own that no user has called. */
    private static boolean isUsers(Loops.Loop loop) {
        boolean any = false;
        for (Block block : loop.blocks()) {
            for (Value value : block.body()) {
                Location at = value.location();
                if (at == null) continue;
                int first = UserCode.firstIn(at.frames());
                if (first < 0) return false;
                any |= first == 0;
            }
        }
        return any;
    }

    private boolean hasCountedExit(Dominators graph) {
        for (Block block : loop.blocks()) {
            if (block.terminator() instanceof Terminator.Branch(Value condition, Edge ifTrue, Edge ifFalse)
                    && !(loop.contains(ifTrue.target()) && loop.contains(ifFalse.target()))
                    && loop.latches().stream().allMatch(latch -> graph.dominates(block, latch))
                    && testsCounter(condition, loop.contains(ifTrue.target()), MOST_STEPS)) return true;
        }
        return false;
    }

    /** Whether a counter alone can make the condition other than {@code stays}. */
    private boolean testsCounter(Value condition, boolean stays, int steps) {
        if (condition.op() instanceof Op.Compare) {
            return (isCounter(condition.operand(0), MOST_STEPS) && !inside.contains(condition.operand(1)))
                    || (isCounter(condition.operand(1), MOST_STEPS) && !inside.contains(condition.operand(0)));
        }
        return steps > 0
                && condition.op() == (stays ? Op.Binary.AND : Op.Binary.OR)
                && condition.operands().stream().anyMatch(part -> testsCounter(part, stays, steps - 1));
    }

    private boolean isCounter(Value value, int steps) {
        int index = loop.header().parameters().indexOf(origin(value, steps));
        if (index < 0 || value.type().isFloat()) return false;
        Value counter = loop.header().parameters().get(index);
        for (Block latch : loop.latches()) {
            for (Edge edge : latch.terminator().edges()) {
                if (!edge.target().equals(loop.header())) continue;
                Value next = edge.arguments().get(index);
                if (next.equals(counter) || !origin(next, steps).equals(counter)) return false;
            }
        }
        return true;
    }

    /** The value from which a few conversions and steps by fixed amounts lead to this one. */
    private Value origin(Value value, int steps) {
        if (steps == 0 || !(value.op() instanceof Op.Convert || STEPS.contains(value.op()))) return value;
        List<Value> changing =
                value.operands().stream().filter(inside::contains).toList();
        return changing.size() == 1 ? origin(changing.getFirst(), steps - 1) : value;
    }
}
