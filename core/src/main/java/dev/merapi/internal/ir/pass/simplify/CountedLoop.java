package dev.merapi.internal.ir.pass.simplify;

import dev.merapi.internal.ir.Block;
import dev.merapi.internal.ir.Builder;
import dev.merapi.internal.ir.Dominators;
import dev.merapi.internal.ir.Edge;
import dev.merapi.internal.ir.Effect;
import dev.merapi.internal.ir.Effects;
import dev.merapi.internal.ir.Loops;
import dev.merapi.internal.ir.Loops.Loop;
import dev.merapi.internal.ir.Op;
import dev.merapi.internal.ir.Procedure;
import dev.merapi.internal.ir.Terminator;
import dev.merapi.internal.ir.Type;
import dev.merapi.internal.ir.Value;
import org.jspecify.annotations.Nullable;

/**
 * A small innermost loop whose header stays in it while {@code counter < bound}, where the counter is a parameter that
 * goes up by a constant. It pays to run several trips of such a loop at once, since their loads then overlap.
 *
 * @param stay the header's edge into the loop
 */
public record CountedLoop(Value counter, long step, Value bound, Edge stay, int tripsAtOnce) {
    private static final int MAX_TRIPS_AT_ONCE = 4;

    /** Of the copies together, in instructions. */
    private static final int BUDGET = 200;

    private static final int MAX_STEP = 1 << 20;

    public static boolean occursIn(Procedure procedure) {
        Loops loops = new Loops(new Dominators(procedure));
        for (Loop loop : loops.all()) {
            if (of(loop, loops) != null) return true;
        }
        return false;
    }

    static @Nullable CountedLoop of(Loop loop, Loops loops) {
        Block header = loop.header();
        if (loop.latches().size() != 1
                || !(loop.latches().getFirst().terminator() instanceof Terminator.Jump(Edge back))) return null;
        if (!(header.terminator() instanceof Terminator.Branch test)
                || test.condition().op() != Op.Compare.LESS) return null;
        if (!loop.contains(test.ifTrue().target())
                || loop.contains(test.ifFalse().target())) return null;
        Value counter = test.condition().operand(0);
        Value bound = test.condition().operand(1);
        int index = header.parameters().indexOf(counter);
        if (index < 0 || !counter.type().isInteger()) return null;
        Value next = back.arguments().get(index);
        if (next.op() != Op.Binary.ADD
                || !next.operand(0).equals(counter)
                || !next.operand(1).isConstant()) return null;
        long step = next.operand(1).bits();
        int trips = tripsAtOnce(loop, loops, bound);
        return step > 0 && step <= MAX_STEP && trips > 1
                ? new CountedLoop(counter, step, bound, test.ifTrue(), trips)
                : null;
    }

    private static int tripsAtOnce(Loop loop, Loops loops, Value bound) {
        int size = 1;
        boolean loads = false;
        for (Block block : loop.blocks()) {
            if (!loop.equals(loops.innermost(block))
                    || block.parameters().contains(bound)
                    || block.body().contains(bound)) return 1;
            for (Value value : block.body()) {
                Effects effects = value.effects();
                if (effects.has(Effect.CALLS) || !effects.isPlain()) return 1;
                loads |= effects.reads();
                if (!foldsAway(value)) size++;
            }
        }
        return loads ? Math.min(MAX_TRIPS_AT_ONCE, Integer.highestOneBit(BUDGET / size)) : 1;
    }

    /** Whether it is of the arithmetic that neighbouring accesses share once their checks are merged. */
    private static boolean foldsAway(Value value) {
        if (value.op() == Op.Compare.UNSIGNED_LESS || Logic.isExtension(value)) return true;
        return value.type() == Type.I64 && (value.op() == Op.Binary.ADD || value.op() == Op.Binary.SHIFT_LEFT);
    }

    /** The number below which the counter has {@link #tripsAtOnce} trips left, given the bound's value. */
    Value limit(Builder out, Value boundNow) {
        Type type = counter.type();
        long span = (tripsAtOnce - 1) * step;
        long least = type.isWide() ? Long.MIN_VALUE : Integer.MIN_VALUE;
        return out.offset(out.binary(Op.Binary.MAX, boundNow, out.constant(type, least + span)), -span);
    }
}
