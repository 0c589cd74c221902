package dev.merapi.internal.ir.pass.check;

import dev.merapi.internal.ir.Block;
import dev.merapi.internal.ir.Dominators;
import dev.merapi.internal.ir.KnownBits;
import dev.merapi.internal.ir.Procedure;
import dev.merapi.internal.ir.Terminator;
import dev.merapi.internal.ir.pass.check.ValueRanges.Range;

/** Removes the bounds checks that the loops and the tests around them make needless. */
public final class ProvedChecks {
    private ProvedChecks() {}

    /** Gives whether anything changed. */
    public static boolean run(Procedure procedure, KnownBits known) {
        Dominators graph = new Dominators(procedure);
        ValueRanges ranges = new ValueRanges(graph, known);
        boolean changed = false;
        for (Block block : graph.blocks()) {
            Check check = Check.of(block);
            if (check == null || !check.isBounds()) continue;
            Range index = ranges.of(check.condition().operand(0), block);
            if (index.min() >= 0
                    && index.max()
                            < ranges.of(check.condition().operand(1), block).min()) {
                block.terminate(new Terminator.Jump(check.pass()));
                changed = true;
            }
        }
        return changed;
    }
}
