package dev.merapi.internal.ir;

import java.util.HashMap;
import java.util.Map;

/** Takes addresses and indices apart into a weighted sum of values and a constant, to find those that differ by a constant. */
public final class Sums {
    private static final int MAX_DEPTH = 32;
    private static final int MAX_TERMS = 12;

    /**
     * The sum wraps at the width of the value that it stands for. A term of another width is cut to it, or extended by
     * its sign.
     */
    public record Sum(Map<Value, Long> terms, long constant) {
        private static final Sum ZERO = new Sum(Map.of(), 0);

        private static Sum of(Value term) {
            return new Sum(Map.of(term, 1L), 0);
        }

        private Sum plus(Sum other, long factor, Type type) {
            Map<Value, Long> merged = new HashMap<>(terms);
            other.terms.forEach((term, weight) -> merged.merge(term, weight * factor, Long::sum));
            merged.replaceAll((_, weight) -> Folding.normalize(type, weight));
            merged.values().removeIf(weight -> weight == 0);
            return new Sum(merged, Folding.normalize(type, constant + other.constant * factor));
        }
    }

    private record Key(Value value, Type type) {}

    private final KnownBits known;
    private final Map<Key, Sum> sums = new HashMap<>();

    public Sums(KnownBits known) {
        this.known = known;
    }

    public Sum of(Value integer) {
        return sum(integer, integer.type(), 0);
    }

    /** The low half of an integer. Nothing in it has to be kept whole because it may wrap. */
    public Sum low(Value integer) {
        return sum(integer, Type.I32, 0);
    }

    /** The value, converted to {@code type} by Java's cast. */
    private Sum sum(Value value, Type type, int depth) {
        if (value.isConstant()) return new Sum(Map.of(), Folding.normalize(type, value.bits()));
        Key key = new Key(value, type);
        Sum sum = sums.get(key);
        if (sum == null) {
            boolean distributes = value.type() == Type.I64 || type == Type.I32 || cannotOverflow(value);
            sum = distributes && depth < MAX_DEPTH ? expand(value, type, depth + 1) : Sum.of(value);
            if (sum.terms.size() > MAX_TERMS) sum = Sum.of(value);
            sums.put(key, sum);
        }
        return sum;
    }

    private Sum expand(Value value, Type type, int depth) {
        if (value.op() == Op.Convert.CAST && !value.operand(0).type().isFloat())
            return sum(value.operand(0), type, depth);
        if (value.op() == Op.Convert.ZERO_EXTEND && (type == Type.I32 || known.isNonNegative(value.operand(0)))) {
            return sum(value.operand(0), type, depth);
        }
        if (!(value.op() instanceof Op.Binary op)) return Sum.of(value);
        Value a = value.operand(0);
        Value b = value.operand(1);
        if (op == Op.Binary.ADD
                || op == Op.Binary.SUBTRACT
                || (op == Op.Binary.OR && (fitsBelow(a, b) || fitsBelow(b, a)))) {
            return sum(a, type, depth).plus(sum(b, type, depth), op == Op.Binary.SUBTRACT ? -1 : 1, type);
        }
        if (op == Op.Binary.MULTIPLY && a.isConstant()) return Sum.ZERO.plus(sum(b, type, depth), a.bits(), type);
        if (op == Op.Binary.MULTIPLY && b.isConstant()) return Sum.ZERO.plus(sum(a, type, depth), b.bits(), type);
        if (op == Op.Binary.SHIFT_LEFT && b.isConstant())
            return Sum.ZERO.plus(sum(a, type, depth), 1L << distance(value), type);
        return Sum.of(value);
    }

    /** Whether an I32 operation gives the same number as the I64 one on its extended operands. */
    private boolean cannotOverflow(Value value) {
        // A sum, product or cast that may wrap has the whole range of its type.
        return known.min(value) > Integer.MIN_VALUE || known.max(value) < Integer.MAX_VALUE;
    }

    private static int distance(Value shift) {
        return (int) shift.operand(1).bits() & (shift.type().isWide() ? 63 : 31);
    }

    private boolean fitsBelow(Value low, Value high) {
        return known.isNonNegative(low) && known.max(low) < known.alignment(high);
    }
}
