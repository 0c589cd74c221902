package dev.merapi.internal.ir.pass.check;

import dev.merapi.internal.ir.Block;
import dev.merapi.internal.ir.Edge;
import dev.merapi.internal.ir.KnownBits;
import dev.merapi.internal.ir.Op;
import dev.merapi.internal.ir.Terminator;
import dev.merapi.internal.ir.Type;
import dev.merapi.internal.ir.Value;
import dev.merapi.internal.ir.pass.simplify.Logic;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A branch that lets a thread pass while a condition has the value {@code passesWhen}, and otherwise faults. */
record Check(Value condition, boolean passesWhen, Edge pass, Edge fail) {
    /** The check with which a block ends, if it does. */
    static @Nullable Check of(Block block) {
        if (!(block.terminator() instanceof Terminator.Branch branch)) return null;
        if (faults(branch.ifFalse())) return new Check(branch.condition(), true, branch.ifTrue(), branch.ifFalse());
        return faults(branch.ifTrue()) ? new Check(branch.condition(), false, branch.ifFalse(), branch.ifTrue()) : null;
    }

    private static boolean faults(Edge edge) {
        return edge.target().terminator() instanceof Terminator.Fault;
    }

    /** Whether it passes while an index, the condition's first operand, is below a length, read as unsigned. */
    boolean isBounds() {
        return passesWhen && condition.op() == Op.Compare.UNSIGNED_LESS;
    }

    /** Whether it is a bounds check whose length is not negative, so that no negative index passes. A reported length never is. */
    boolean hasTrueLength(KnownBits known) {
        if (!isBounds()) return false;
        if (known.isNonNegative(condition.operand(1))) return true;
        List<Value> reported = reported();
        return reported.size() == 2
                && withoutCast(reported.getFirst()).equals(withoutCast(condition.operand(0)))
                && withoutCast(reported.getLast()).equals(withoutCast(condition.operand(1)));
    }

    /** The index of a bounds check, if it is an int or was one. */
    @Nullable
    Value intIndex() {
        return index().type() == Type.I32 ? index() : null;
    }

    /** The index of a bounds check, as an int if it was one. */
    Value index() {
        return withoutCast(condition.operand(0));
    }

    /** Of a bounds check whose index is a long plus an int, as through a pointer that may have moved: that long. */
    @Nullable
    Value position() {
        Value sum = condition.operand(0);
        return sum.op() == Op.Binary.ADD && !withoutCast(sum.operand(1)).equals(sum.operand(1)) ? sum.operand(0) : null;
    }

    /** The int that is added to the {@link #position}. */
    Value indexFromPosition() {
        return withoutCast(condition.operand(0).operand(1));
    }

    private static Value withoutCast(Value value) {
        return Logic.isExtension(value) && value.op() == Op.Convert.CAST ? value.operand(0) : value;
    }

    /** The values that the fault reports, as they are before the branch. */
    List<Value> reported() {
        List<Value> reported = new ArrayList<>();
        for (Value value : fail.target().terminator().operands()) {
            int index = fail.target().parameters().indexOf(value);
            reported.add(index < 0 ? value : fail.arguments().get(index));
        }
        return reported;
    }
}
