package dev.merapi.internal.ir.pass;

import dev.merapi.internal.ir.Block;
import dev.merapi.internal.ir.Edge;
import dev.merapi.internal.ir.Op;
import dev.merapi.internal.ir.Terminator;
import dev.merapi.internal.ir.Value;
import org.jspecify.annotations.Nullable;

/** A branch that lets a thread pass while a condition has the value {@code passesWhen}, and otherwise faults. */
record Check(Value condition, boolean passesWhen, Edge pass, Block failure) {
    /** The check with which a block ends, if it does. */
    static @Nullable Check of(Block block) {
        if (!(block.terminator() instanceof Terminator.Branch branch)) return null;
        if (faults(branch.ifFalse()))
            return new Check(
                    branch.condition(), true, branch.ifTrue(), branch.ifFalse().target());
        return faults(branch.ifTrue())
                ? new Check(
                        branch.condition(),
                        false,
                        branch.ifFalse(),
                        branch.ifTrue().target())
                : null;
    }

    private static boolean faults(Edge edge) {
        return edge.arguments().isEmpty() && edge.target().terminator() instanceof Terminator.Fault;
    }

    /** Whether it passes while an index, the condition's first operand, is below a length, read as unsigned. */
    boolean isBounds() {
        return passesWhen && condition.op() == Op.Compare.UNSIGNED_LESS;
    }
}
