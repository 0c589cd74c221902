package dev.merapi.internal.ir.pass.check;

import dev.merapi.internal.ir.Block;
import dev.merapi.internal.ir.Edge;
import dev.merapi.internal.ir.Op;
import dev.merapi.internal.ir.Procedure;
import dev.merapi.internal.ir.Reachability;
import dev.merapi.internal.ir.Terminator;
import dev.merapi.internal.ir.Value;
import dev.merapi.internal.ir.pass.simplify.Pruning;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Moves the arithmetic that only a fault needs, such as widening an index for its message, off the path that runs. */
public final class FaultSinking {
    private final Set<Block> returning;
    private final Set<Value> onlyForFaults = new HashSet<>();

    private FaultSinking(List<Block> blocks) {
        returning = Reachability.reaching(blocks, block -> block.terminator() instanceof Terminator.Return);
        Set<Value> needed = new HashSet<>();
        for (Block block : blocks.reversed()) {
            if (!returning.contains(block)) continue;
            needed.addAll(block.terminator().operands());
            for (Edge edge : block.terminator().edges()) {
                if (returning.contains(edge.target())) needed.addAll(edge.arguments());
            }
            for (Value value : block.body().reversed()) {
                if (!value.effects().isPure() || needed.contains(value)) needed.addAll(value.operands());
                else if (isCheapToRepeat(value)) onlyForFaults.add(value);
            }
        }
    }

    /** A deeper expression would be repeated for each of the many faults that may share it. */
    private static boolean isCheapToRepeat(Value value) {
        if (value.op() == Op.Binary.ADD) return value.operand(1).isConstant();
        return value.op() instanceof Op.Convert;
    }

    public static void run(Procedure procedure) {
        List<Block> blocks = procedure.blocks();
        FaultSinking pass = new FaultSinking(blocks);
        if (pass.onlyForFaults.isEmpty()) return;
        for (Block block : blocks) {
            if (pass.returning.contains(block)) block.replaceEdges(pass::leave);
            else pass.recompute(block);
        }
        Pruning.run(procedure);
    }

    private Edge leave(Edge edge) {
        if (returning.contains(edge.target()) || Collections.disjoint(onlyForFaults, edge.arguments())) return edge;
        Block landing = new Block();
        landing.terminate(new Terminator.Jump(edge));
        recompute(landing);
        return new Edge(landing);
    }

    private void recompute(Block block) {
        Recomputation again = new Recomputation(onlyForFaults::contains);
        List<Value> first = new ArrayList<>();
        block.replaceReads(operand -> again.of(operand, first));
        block.body().addAll(0, first);
    }
}
