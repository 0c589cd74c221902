package dev.merapi.internal.emit;

import dev.merapi.internal.ir.Block;
import dev.merapi.internal.ir.Edge;
import dev.merapi.internal.ir.Op;
import dev.merapi.internal.ir.Type;
import dev.merapi.internal.ir.Value;
import dev.merapi.internal.kernel.Space;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;

/** What a vendor's compiler may find out about how integers were computed, once it has unrolled loops and folded. */
final class Lineage {
    /** The least scale that no int holds. */
    static final long BEYOND_INT = 1L << 31;

    /** The values that each parameter of a block receives. */
    private final Map<Value, List<Value>> arguments = new HashMap<>();

    private final Map<Value, Long> scales = new HashMap<>();
    private final Set<Value> negations = new HashSet<>();
    /** For a long, a bit for each distance by which it is shifted left. */
    private final Map<Value, Long> leftShifts = new HashMap<>();

    /** The instructions and parameters that take each value. */
    private final Map<Value, List<Value>> users = new HashMap<>();

    private final Queue<News> untold = new PriorityQueue<>();

    /** That more is known of a value. The largest scale is told first, so that smaller ones need not travel at all. */
    private record News(Value value, long scale) implements Comparable<News> {
        @Override
        public int compareTo(News other) {
            return Long.compare(other.scale, scale);
        }
    }

    Lineage(List<Block> blocks) {
        for (Block block : blocks) {
            for (Value value : block.body()) {
                if (!value.type().isInteger() || value.isConstant()) continue;
                for (Value operand : value.operands()) append(users, operand, value);
                learn(value);
            }
            for (Edge edge : block.terminator().edges()) follow(edge);
        }
        while (!untold.isEmpty()) tell(untold.remove());
    }

    private static void append(Map<Value, List<Value>> lists, Value key, Value value) {
        lists.computeIfAbsent(key, _ -> new ArrayList<>()).add(value);
    }

    private void follow(Edge edge) {
        for (int i = 0; i < edge.arguments().size(); i++) {
            Value parameter = edge.target().parameters().get(i);
            Value argument = edge.arguments().get(i);
            append(arguments, parameter, argument);
            append(users, argument, parameter);
            inherit(parameter, argument);
        }
    }

    private void tell(News news) {
        if (news.scale < scale(news.value)) return;
        for (Value user : users.getOrDefault(news.value, List.of())) {
            if (user.op() instanceof Op.Parameter) inherit(user, news.value);
            else learn(user);
        }
    }

    private void inherit(Value parameter, Value argument) {
        grow(parameter, scale(argument));
        if (mayBeNegation(argument)) markNegation(parameter);
    }

    private void learn(Value value) {
        if (negates(value)) markNegation(value);
        if (value.type() != Type.I64) return;
        long factor = factor(value);
        if (factor != 0) {
            Value scaled = value.operand(0);
            leftShifts.put(scaled, leftShifts.getOrDefault(scaled, 0L) | Long.lowestOneBit(factor));
            grow(value, Math.min(scale(scaled) * Math.abs(Math.clamp(factor, -BEYOND_INT, BEYOND_INT)), BEYOND_INT));
        } else if (isSum(value) || value.op() instanceof Op.Select) {
            for (Value operand : value.operands()) grow(value, scale(operand));
        }
    }

    private void grow(Value value, long scale) {
        if (scale <= scale(value)) return;
        scales.put(value, scale);
        untold.add(new News(value, scale));
    }

    private void markNegation(Value value) {
        if (negations.add(value)) untold.add(new News(value, scale(value)));
    }

    private boolean negates(Value value) {
        Op op = value.op();
        if (op == Op.Unary.NEGATE || op == Op.Unary.NOT || op == Op.Binary.SUBTRACT) return true;
        if (isFromPrivateMemory(value)) return true;
        if (!value.effects().isPure()) return false;
        if (op instanceof Op.Binary && value.operand(1).isConstant() && op != Op.Binary.MULTIPLY && op != Op.Binary.XOR)
            return op == Op.Binary.ADD && mayBeNegation(value.operand(0));
        for (Value operand : value.operands()) {
            if (mayBeNegation(operand)) return true;
        }
        return false;
    }

    /** Private memory may become registers, so such a value may be anything that was stored. */
    static boolean isFromPrivateMemory(Value value) {
        return (value.op() instanceof Op.Extract ? value.operand(0) : value)
                .effects()
                .reads(Space.PRIVATE);
    }

    static boolean isSum(Value value) {
        Op op = value.op();
        return op == Op.Binary.ADD || op == Op.Binary.SUBTRACT || op == Op.Unary.NEGATE;
    }

    /** The constant by which an instruction multiplies a long, or 0. */
    static long factor(Value value) {
        if (value.type() != Type.I64 || !(value.op() instanceof Op.Binary op)) return 0;
        Value second = value.operand(1);
        return switch (op) {
            case ADD -> second.equals(value.operand(0)) ? 2 : 0;
            case MULTIPLY -> second.isConstant() ? second.bits() : 0;
            case SHIFT_LEFT -> second.isConstant() ? 1L << second.bits() : 0;
            default -> 0;
        };
    }

    /** The size of the product of the constants that a long, or a term of it, was multiplied by; at most {@link #BEYOND_INT}. */
    long scale(Value value) {
        return scales.getOrDefault(value, 1L);
    }

    /** A negative constant counts, since it negates what it multiplies. */
    boolean mayBeNegation(Value value) {
        return value.isConstant() ? value.type().isInteger() && value.bits() < 0 : negations.contains(value);
    }

    boolean isShiftedLeft(Value value, long distance) {
        return (leftShifts.getOrDefault(value, 0L) & 1L << distance) != 0;
    }

    /** The instructions that may have computed some values, looking through blocks' parameters and maybe selections. */
    List<Value> origins(List<Value> values, boolean throughSelections) {
        List<Value> origins = new ArrayList<>();
        Set<Value> seen = new HashSet<>();
        for (Deque<Value> work = new ArrayDeque<>(values); !work.isEmpty(); ) {
            Value value = work.pop();
            if (value.isConstant() || !seen.add(value)) continue;
            if (value.op() instanceof Op.Parameter) work.addAll(arguments.getOrDefault(value, List.of()));
            else if (throughSelections && value.op() instanceof Op.Select)
                work.addAll(value.operands().subList(1, 3));
            else origins.add(value);
        }
        return origins;
    }
}
