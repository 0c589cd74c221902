package dev.merapi.internal.ir.pass.check;

import dev.merapi.internal.ir.Block;
import dev.merapi.internal.ir.Builder;
import dev.merapi.internal.ir.Dominators;
import dev.merapi.internal.ir.KnownBits;
import dev.merapi.internal.ir.Loops.Loop;
import dev.merapi.internal.ir.Op;
import dev.merapi.internal.ir.Procedure;
import dev.merapi.internal.ir.Sums;
import dev.merapi.internal.ir.Sums.Sum;
import dev.merapi.internal.ir.Terminator;
import dev.merapi.internal.ir.Type;
import dev.merapi.internal.ir.Value;
import dev.merapi.internal.ir.pass.simplify.CountedLoop;
import dev.merapi.internal.ir.pass.simplify.Logic;
import dev.merapi.internal.ir.pass.simplify.LoopGuard;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Makes a loop's checks once, before it, if their conditions are fixed or their indices move evenly: such an index is inside
 * in all trips if it is at both ends of its way. The loop's front then needs none of them. A thread that fails the test skips
 * the front, and runs the loop as it was written, so its fault and the stores before that are the same.
 */
public final class CheckHoisting implements LoopGuard {
    private static final int MAX_OFFSET = 1 << 30;

    /**
     * The checks of {@code position + index} against one length, whose indices differ by constants.
     *
     * @param position null if it is 0. Otherwise the indices are ints
     */
    private record Track(
            Map<Value, Long> terms, Type type, @Nullable Value position, Value length) {}

    private final CountedLoop counted;
    private final KnownBits known;
    private final Sums sums;

    /** The changing integers that grow by a fixed amount in each tick, as long as no int that they widen has wrapped. */
    private final Set<Value> even = new HashSet<>();

    private final Set<Block> settled = new HashSet<>();
    private final List<Check> fixed = new ArrayList<>();

    /** The indices of each track, by their constants. */
    private final Map<Track, NavigableMap<Long, Value>> tracks = new LinkedHashMap<>();

    private CheckHoisting(CountedLoop counted, Dominators graph, KnownBits known) {
        this.counted = counted;
        this.known = known;
        this.sums = new Sums(known);
        Loop loop = counted.loop();
        even.add(counted.counter());
        for (Value parameter : loop.header().parameters()) {
            if (counted.hasConstantStep() && counted.steps(parameter)) even.add(parameter);
        }
        for (Block block : loop.blocks()) {
            for (Value value : block.body()) {
                if (counted.changes(value) && movesEvenly(value)) even.add(value);
            }
            // An access under a condition is often outside in the trips that skip it.
            Check check = Check.of(block);
            if (check != null && graph.dominates(block, loop.latches().getFirst()) && takes(check)) settled.add(block);
        }
    }

    /** Gives each of a procedure's loops its guard, or null if none of its checks can be made before it. */
    public static Function<CountedLoop, @Nullable LoopGuard> guards(Procedure procedure, KnownBits known) {
        Dominators graph = new Dominators(procedure);
        return counted -> {
            CheckHoisting guard = new CheckHoisting(counted, graph, known);
            return guard.settled.isEmpty() ? null : guard;
        };
    }

    /** Removes the checks that the guards have settled, given the value of each one's condition. */
    public static void remove(Map<Block, Boolean> checks) {
        checks.forEach((block, holds) ->
                block.terminate(new Terminator.Jump(block.terminator().edges().get(holds ? 0 : 1))));
    }

    @Override
    public boolean settles(Block block) {
        return settled.contains(block);
    }

    private boolean movesEvenly(Value value) {
        if (!value.type().isInteger()) return false;
        for (Value operand : value.operands()) {
            if (counted.changes(operand) && !even.contains(operand)) return false;
        }
        Op op = value.op();
        if (op == Op.Binary.MULTIPLY) return !counted.changes(value.operand(0)) || !counted.changes(value.operand(1));
        if (op == Op.Binary.SHIFT_LEFT) return !counted.changes(value.operand(1));
        return op == Op.Binary.ADD || op == Op.Binary.SUBTRACT || op == Op.Unary.NEGATE || op == Op.Convert.CAST;
    }

    private boolean takes(Check check) {
        Value condition = check.condition();
        if (!counted.changes(condition)) return fixed.add(check);
        if (!check.isBounds() || !even.contains(condition.operand(0)) || counted.changes(condition.operand(1)))
            return false;
        Value position = check.position();
        if (position != null && counted.changes(position)) position = null;
        Value index = position == null ? check.index() : check.indexFromPosition();
        Sum sum = sums.of(index);
        if (Math.abs((double) sum.constant()) >= MAX_OFFSET) return false;
        tracks.computeIfAbsent(
                        new Track(sum.terms(), index.type(), position, condition.operand(1)), _ -> new TreeMap<>())
                .putIfAbsent(sum.constant(), index);
        return true;
    }

    @Override
    public Value test(Builder out, CountedLoop.Outset outset) {
        Proof proof = new Proof(out, outset);
        for (Check check : fixed) {
            Value condition = outset.first(check.condition());
            proof.require(check.passesWhen() ? condition : out.unary(Op.Unary.NOT, condition));
        }
        tracks.forEach(proof::requireInside);
        return proof.all;
    }

    /** It works in longs, which cannot overflow while ticks and slopes are ints. An index that would wrap then lies outside. */
    private final class Proof {
        private final Builder out;
        private final CountedLoop.Outset outset;
        private final Value lastTick;
        private final Map<Value, Value> slopes = new HashMap<>();
        private Value all;

        Proof(Builder out, CountedLoop.Outset outset) {
            this.out = out;
            this.outset = outset;
            all = outset.ends();
            Value last = outset.lastTick();
            require(out.compare(Op.Compare.UNSIGNED_LESS_OR_EQUAL, last, out.constant(last.type(), Integer.MAX_VALUE)));
            lastTick = wide(out.cast(Type.I32, last));
        }

        void require(Value condition) {
            all = out.binary(Op.Binary.AND, all, condition);
        }

        void requireInside(Track track, NavigableMap<Long, Value> indices) {
            Value index = indices.firstEntry().getValue();
            Value slope = slope(index);
            Value way = way(slope);
            Value first = wide(outset.first(index));
            Value length = wide(outset.first(track.length));
            require(out.compare(Op.Compare.LESS_OR_EQUAL, out.i64(0), length));
            boolean mayWrap =
                    track.type == Type.I32 && (track.position != null || known.max(track.length) > Integer.MAX_VALUE);
            for (Op.Binary extreme : List.of(Op.Binary.MIN, Op.Binary.MAX)) {
                Value end = out.binary(Op.Binary.ADD, first, part(extreme, way, slope));
                if (extreme == Op.Binary.MAX) end = out.offset(end, indices.lastKey() - indices.firstKey());
                if (mayWrap) requireInt(end);
                if (track.position != null) end = out.binary(Op.Binary.ADD, outset.first(track.position), end);
                require(out.compare(Op.Compare.UNSIGNED_LESS, end, length));
            }
        }

        /** The lesser or the greater of a way and 0. */
        private Value part(Op.Binary extreme, Value way, Value slope) {
            if (!slope.isConstant()) return out.binary(extreme, way, out.i64(0));
            return (slope.bits() < 0) == (extreme == Op.Binary.MIN) ? way : out.i64(0);
        }

        /** How far a value with this slope moves from the first tick to the last. */
        private Value way(Value slope) {
            requireInt(wide(slope));
            return out.binary(Op.Binary.MULTIPLY, wide(out.cast(Type.I32, slope)), lastTick);
        }

        private void requireInt(Value number) {
            require(out.compare(Op.Compare.EQUAL, wide(out.cast(Type.I32, number)), number));
        }

        private Value wide(Value integer) {
            return out.cast(Type.I64, integer);
        }

        /** What a tick adds to a value. It wraps as the value does. */
        private Value slope(Value value) {
            if (!counted.changes(value)) return out.constant(value.type(), 0);
            Value slope = slopes.get(value);
            if (slope == null) {
                slope = value.op() instanceof Op.Parameter ? outset.perTick(value) : derive(value);
                slopes.put(value, slope);
            }
            return slope;
        }

        private Value derive(Value value) {
            boolean scales = value.op() == Op.Binary.MULTIPLY || value.op() == Op.Binary.SHIFT_LEFT;
            Value[] operands = new Value[value.operands().size()];
            for (int i = 0; i < operands.length; i++) {
                Value operand = value.operand(i);
                operands[i] = scales && !counted.changes(operand) ? outset.first(operand) : slope(operand);
            }
            if (Logic.isExtension(value) && !value.operand(0).equals(counted.counter()))
                requireInt(out.binary(Op.Binary.ADD, outset.first(value), way(operands[0])));
            return out.emit(value.op(), value.type(), operands);
        }
    }
}
