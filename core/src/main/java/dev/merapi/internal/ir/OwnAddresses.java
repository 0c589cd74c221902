package dev.merapi.internal.ir;

import dev.merapi.internal.kernel.Space;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Tells the addresses that lie in a function's own variables from those that may have come from its caller. */
final class OwnAddresses {
    private final Set<Value> foreign;

    OwnAddresses(Procedure function) {
        foreign = new HashSet<>(function.parameters());
        List<Block> blocks = function.blocks();
        int known;
        do {
            known = foreign.size();
            for (Block block : blocks) visit(block);
        } while (foreign.size() > known);
    }

    private void visit(Block block) {
        for (Value value : block.body()) {
            if (value.type() == Type.I32 && !isOwn(value)) foreign.add(value);
        }
        for (Edge edge : block.terminator().edges()) {
            for (int i = 0; i < edge.arguments().size(); i++) {
                if (foreign.contains(edge.arguments().get(i)))
                    foreign.add(edge.target().parameters().get(i));
            }
        }
    }

    private boolean isOwn(Value value) {
        if (value.op() == Op.Binary.ADD) return !foreign.containsAll(value.operands());
        if (value.op() instanceof Op.Select)
            return !foreign.contains(value.operand(1)) && !foreign.contains(value.operand(2));
        return value.op() instanceof Op.Address;
    }

    /** Whether all private memory that an instruction reaches is the function's own. */
    boolean cover(Value instruction) {
        for (Effects.Reach reach : instruction.effects().reaches()) {
            if (reach.space() != Space.PRIVATE) continue;
            if (reach.operand() == Effects.Reach.INSIDE || foreign.contains(instruction.operand(reach.operand())))
                return false;
        }
        return true;
    }
}
