package dev.merapi.internal.ir.pass.lowering;

import dev.merapi.internal.ir.Block;
import dev.merapi.internal.ir.Dominators;
import dev.merapi.internal.ir.Op;
import dev.merapi.internal.ir.Procedure;
import dev.merapi.internal.ir.Terminator;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The parts of a kernel whose faults do not end the thread. Each begins at a branch on {@link Op.Recovered}. */
final class Shelters {
    /** For each block in a shelter, the block that branches into the innermost. */
    private final Map<Block, Block> gates = new HashMap<>();

    Shelters(Procedure procedure) {
        List<Block> all = new ArrayList<>();
        for (Block block : procedure.blocks()) {
            if (isGate(block)) all.add(block);
        }
        if (all.isEmpty()) return;
        Dominators graph = new Dominators(procedure);
        for (Block gate : all) {
            Block first = ((Terminator.Branch) gate.terminator()).ifFalse().target();
            for (Block block : graph.blocks()) {
                if (graph.dominates(first, block)) gates.put(block, gate);
            }
        }
    }

    private static boolean isGate(Block block) {
        return block.terminator() instanceof Terminator.Branch branch
                && branch.condition().op() instanceof Op.Recovered;
    }

    /** What names the shelter that a block is in, or null for none. */
    @Nullable
    Block of(Block block) {
        return gates.get(block);
    }

    /** Lets the threads that would end in a shelter go on after it, and removes its marks. */
    static void lower(Procedure kernel) {
        Shelters shelters = new Shelters(kernel);
        List<Block> blocks = kernel.blocks();
        for (Block block : blocks) {
            Block gate = shelters.of(block);
            if (gate != null && block.terminator() instanceof Terminator.Abort)
                block.terminate(new Terminator.Jump(((Terminator.Branch) gate.terminator()).ifTrue()));
        }
        for (Block block : blocks) {
            if (isGate(block)) block.terminate(new Terminator.Jump(((Terminator.Branch) block.terminator()).ifFalse()));
            block.body().removeIf(value -> value.op() instanceof Op.Recovered);
        }
    }
}
