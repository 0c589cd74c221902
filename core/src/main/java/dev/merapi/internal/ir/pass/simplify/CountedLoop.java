package dev.merapi.internal.ir.pass.simplify;

import dev.merapi.internal.ir.Block;
import dev.merapi.internal.ir.Builder;
import dev.merapi.internal.ir.Dominators;
import dev.merapi.internal.ir.Edge;
import dev.merapi.internal.ir.Effect;
import dev.merapi.internal.ir.Loops;
import dev.merapi.internal.ir.Loops.Loop;
import dev.merapi.internal.ir.Op;
import dev.merapi.internal.ir.Procedure;
import dev.merapi.internal.ir.Terminator;
import dev.merapi.internal.ir.Type;
import dev.merapi.internal.ir.Value;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A small innermost loop that a thread runs by itself, and whose header stays in it until a counter has passed a fixed bound.
 * Such a loop may get a <em>front</em>: a copy that runs first, and leaves the remaining trips to the loop. A front runs
 * several trips at once, so that their loads overlap, or leaves out the checks that a {@link LoopGuard} has made, or both.
 */
public final class CountedLoop {
    private static final int MAX_TRIPS_AT_ONCE = 4;

    /** Of a front, in instructions. */
    private static final int BUDGET = 200;

    private static final int MAX_STEP = 1 << 20;

    private final Loop loop;
    private final Edge stay;
    private final Edge back;
    private final int size;
    private final Set<Value> inside = new HashSet<>();
    private final Set<Value> changing = new HashSet<>();
    private final Value counter;
    private final Value bound;
    private final boolean rises;
    private final boolean reachesBound;

    private CountedLoop(Loop loop, Terminator.Branch test, Edge back, int size) {
        this.loop = loop;
        this.back = back;
        this.size = size;
        for (Block block : loop.blocks()) {
            inside.addAll(block.parameters());
            changing.addAll(block.parameters());
            for (Value value : block.body()) {
                inside.add(value);
                if (!value.effects().mayMove() || !Collections.disjoint(changing, value.operands()))
                    changing.add(value);
            }
        }
        boolean staysIfTrue = loop.contains(test.ifTrue().target());
        Value low = test.condition().operand(staysIfTrue ? 0 : 1);
        Value high = test.condition().operand(staysIfTrue ? 1 : 0);
        stay = staysIfTrue ? test.ifTrue() : test.ifFalse();
        rises = changes(low);
        counter = rises ? low : high;
        bound = rises ? high : low;
        reachesBound = (test.condition().op() == Op.Compare.LESS) != staysIfTrue;
    }

    public static boolean occursIn(Procedure procedure) {
        Loops loops = new Loops(new Dominators(procedure));
        for (Loop loop : loops.all()) {
            if (of(loop, loops) != null) return true;
        }
        return false;
    }

    static @Nullable CountedLoop of(Loop loop, Loops loops) {
        if (loop.latches().size() != 1
                || !(loop.latches().getFirst().terminator() instanceof Terminator.Jump(Edge back))
                || !(loop.header().terminator() instanceof Terminator.Branch test)) return null;
        Op comparison = test.condition().op();
        if ((comparison != Op.Compare.LESS && comparison != Op.Compare.LESS_OR_EQUAL)
                || loop.contains(test.ifTrue().target())
                        == loop.contains(test.ifFalse().target())) return null;
        int size = 1;
        for (Block block : loop.blocks()) {
            if (!loop.equals(loops.innermost(block))) return null;
            for (Value value : block.body()) {
                // Threads that are in different copies of a loop would not meet at its barriers.
                if (value.effects().converges() || value.effects().has(Effect.CALLS)) return null;
                if (!foldsAway(value)) size++;
            }
        }
        CountedLoop counted = size <= BUDGET ? new CountedLoop(loop, test, back, size) : null;
        return counted != null && counted.counts() ? counted : null;
    }

    /** Whether it is of the arithmetic that neighbouring accesses share once their checks are merged. */
    private static boolean foldsAway(Value value) {
        if (value.op() == Op.Compare.UNSIGNED_LESS || Logic.isExtension(value)) return true;
        return value.type() == Type.I64 && (value.op() == Op.Binary.ADD || value.op() == Op.Binary.SHIFT_LEFT);
    }

    private boolean counts() {
        if (changes(bound) || !steps(counter)) return false;
        return !hasConstantStep() || (stride() > 0 && stride() <= MAX_STEP);
    }

    public Loop loop() {
        return loop;
    }

    public Value counter() {
        return counter;
    }

    /** The header's edge into the loop. */
    Edge stay() {
        return stay;
    }

    /** Whether it may differ from trip to trip, or cannot be computed before the loop. */
    public boolean changes(Value value) {
        return changing.contains(value);
    }

    /** Whether it is an integer parameter of the header to which each trip adds the same amount. */
    public boolean steps(Value value) {
        if (!value.type().isInteger() || !loop.header().parameters().contains(value)) return false;
        Value sum = next(value);
        while (sum.op() == Op.Binary.ADD || sum.op() == Op.Binary.SUBTRACT) {
            if (!changes(sum.operand(1))) sum = sum.operand(0);
            else if (sum.op() == Op.Binary.ADD && !changes(sum.operand(0))) sum = sum.operand(1);
            else return false;
        }
        return sum.equals(value);
    }

    public boolean hasConstantStep() {
        Value next = next(counter);
        return next.op() == Op.Binary.ADD
                && next.operand(0).equals(counter)
                && next.operand(1).isConstant();
    }

    private Value next(Value parameter) {
        return back.arguments().get(loop.header().parameters().indexOf(parameter));
    }

    /** The constant step, towards the bound. */
    private long stride() {
        long step = next(counter).operand(1).bits();
        return rises ? step : -step;
    }

    int tripsAtOnce() {
        if (!rises || reachesBound || !hasConstantStep()) return 1;
        boolean loads = false;
        for (Value value : changing) {
            if (!value.effects().isPlain()) return 1;
            loads |= value.effects().reads();
        }
        return loads ? Math.min(MAX_TRIPS_AT_ONCE, Integer.highestOneBit(BUDGET / size)) : 1;
    }

    /** Computes, before the loop, what is known there of its trips. */
    public final class Outset {
        private final Builder out;
        private final UnaryOperator<Value> atHand;

        /** @param atHand gives the values from outside the loop, and the first values of the header's parameters */
        Outset(Builder out, UnaryOperator<Value> atHand) {
            this.out = out;
            this.atHand = atHand;
        }

        /** A value in the first trip. All that it needs from the loop must be free to move. */
        public Value first(Value value) {
            return evaluate(value, new HashMap<>());
        }

        /** What each trip adds to a parameter that {@link #steps}. */
        public Value step(Value parameter) {
            Map<Value, Value> fromZero = new HashMap<>(Map.of(parameter, out.constant(parameter.type(), 0)));
            return evaluate(next(parameter), fromZero);
        }

        private Value evaluate(Value value, Map<Value, Value> done) {
            Value result = done.get(value);
            if (result != null) return result;
            if (!inside.contains(value) || value.op() instanceof Op.Parameter) return atHand.apply(value);
            Value[] operands = new Value[value.operands().size()];
            for (int i = 0; i < operands.length; i++) operands[i] = evaluate(value.operand(i), done);
            result = out.emit(value.op(), value.type(), operands);
            done.put(value, result);
            return result;
        }

        /** Whether the counter moves towards the bound, and passes it without wrapping. */
        public Value ends() {
            Type type = counter.type();
            Value step = step(counter);
            Value extreme = out.constant(type, rises ? ~least() : least());
            Value farthest = out.offset(out.binary(Op.Binary.SUBTRACT, extreme, step), reachesBound ? 0 : direction());
            return out.binary(
                    Op.Binary.AND,
                    precedes(out.constant(type, 0), step),
                    out.unary(Op.Unary.NOT, precedes(farthest, first(bound))));
        }

        /**
         * The greatest number, read as unsigned, of a tick in a loop that {@link #ends} and has a trip. Ticks count from 0. With a
         * constant step they are the trips. Otherwise they are all values up to the bound, which spares a division.
         */
        public Value lastTick() {
            Value start = first(counter);
            Value way = out.binary(Op.Binary.SUBTRACT, rises ? end() : start, rises ? start : end());
            Value last = out.offset(way, -1);
            return hasConstantStep()
                    ? out.binary(Op.Binary.UNSIGNED_DIVIDE, last, out.constant(last.type(), stride()))
                    : last;
        }

        /** What each tick adds to a parameter that {@link #steps}. Without a constant step, it must be the counter. */
        public Value perTick(Value parameter) {
            return hasConstantStep() ? step(parameter) : out.constant(counter.type(), direction());
        }

        /** A counter that {@link #precedes} this has {@link #tripsAtOnce} trips left. If that is one, only where {@link #ends} holds. */
        Value limit() {
            if (tripsAtOnce() == 1) return end();
            long span = (tripsAtOnce() - 1) * stride();
            Value floor = out.constant(counter.type(), least() + span);
            return out.offset(out.binary(Op.Binary.MAX, first(bound), floor), -span);
        }

        /** Whether the front, given its limit, would run more than one of the loop's trips. It need not be exact. */
        Value isLong(Value limit) {
            Value start = first(counter);
            return precedes(tripsAtOnce() > 1 ? start : out.binary(Op.Binary.ADD, start, step(counter)), limit);
        }

        /** Whether one number comes before another on the counter's way. */
        Value precedes(Value a, Value b) {
            return out.compare(Op.Compare.LESS, rises ? a : b, rises ? b : a);
        }

        private Value end() {
            return out.offset(first(bound), reachesBound ? direction() : 0);
        }

        private int direction() {
            return rises ? 1 : -1;
        }

        private long least() {
            return counter.type().isWide() ? Long.MIN_VALUE : Integer.MIN_VALUE;
        }
    }
}
