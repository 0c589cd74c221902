package dev.merapi.internal.ir.pass.simplify;

import static dev.merapi.internal.ir.Op.Binary.AND;
import static dev.merapi.internal.ir.Op.Binary.OR;
import static dev.merapi.internal.ir.Op.Compare.EQUAL;
import static dev.merapi.internal.ir.Op.Compare.LESS;
import static dev.merapi.internal.ir.Op.Compare.LESS_OR_EQUAL;
import static dev.merapi.internal.ir.Op.Compare.NOT_EQUAL;
import static dev.merapi.internal.ir.Op.Compare.UNSIGNED_LESS;
import static dev.merapi.internal.ir.Op.Compare.UNSIGNED_LESS_OR_EQUAL;

import dev.merapi.internal.ir.Builder;
import dev.merapi.internal.ir.KnownBits;
import dev.merapi.internal.ir.Op;
import dev.merapi.internal.ir.Type;
import dev.merapi.internal.ir.Value;
import org.jspecify.annotations.Nullable;

/** Identities of comparisons, conditions and selections. Each method gives null if it has nothing simpler. */
public final class Logic {
    /** The outcomes of comparing two integers, as bits. A comparison is the set of those for which it holds. */
    private static final int BELOW = 1;

    private static final int SAME = 2;
    private static final int ABOVE = 4;
    private static final int ALL = BELOW | SAME | ABOVE;

    private final Builder out;
    private final KnownBits known;

    Logic(Builder out, KnownBits known) {
        this.out = out;
        this.known = known;
    }

    /** Whether a value is an int made into a long. */
    public static boolean isExtension(Value value) {
        return value.type() == Type.I64
                && value.op() instanceof Op.Convert
                && value.operand(0).type() == Type.I32;
    }

    private Value not(Value condition) {
        return out.unary(Op.Unary.NOT, condition);
    }

    @Nullable
    Value select(Value condition, Value a, Value b) {
        if (condition.isConstant()) return condition.bits() != 0 ? a : b;
        if (a.equals(b)) return a;
        if (condition.op() == Op.Unary.NOT) return out.select(condition.operand(0), b, a);
        if (a.op() instanceof Op.Select && a.operand(0).equals(condition))
            return out.select(condition, a.operand(1), b);
        if (b.op() instanceof Op.Select && b.operand(0).equals(condition))
            return out.select(condition, a, b.operand(2));
        if (a.type() != Type.BOOL) return null;
        if (a.isConstant()) return a.bits() != 0 ? out.binary(OR, condition, b) : out.binary(AND, not(condition), b);
        if (b.isConstant()) return b.bits() != 0 ? out.binary(OR, not(condition), a) : out.binary(AND, condition, a);
        return null;
    }

    /** AND, OR or XOR of conditions, with a constant only on the right. */
    @Nullable
    Value connective(Op.Binary op, Value a, Value b) {
        if (b.isConstant()) {
            if (op == Op.Binary.XOR) return b.bits() != 0 ? not(a) : a;
            return (op == AND) == (b.bits() != 0) ? a : b;
        }
        if (a.equals(b)) return op == Op.Binary.XOR ? out.bool(false) : a;
        Value test = a.op() == Op.Unary.NOT ? a.operand(0) : a;
        if (op == Op.Binary.XOR
                || !(test.op() instanceof Op.Compare)
                || test.operand(0).type().isFloat()) return null;
        Value x = test.operand(0);
        Value y = test.operand(1);
        int first = outcomes(a, x, y);
        int second = outcomes(b, x, y);
        if (first < 0 || second < 0) return null;
        return switch (op == AND ? first & second : first | second) {
            case BELOW -> out.compare(LESS, x, y);
            case SAME -> out.compare(EQUAL, x, y);
            case ABOVE -> out.compare(LESS, y, x);
            case BELOW | SAME -> out.compare(LESS_OR_EQUAL, x, y);
            case ABOVE | SAME -> out.compare(LESS_OR_EQUAL, y, x);
            case BELOW | ABOVE -> out.compare(NOT_EQUAL, x, y);
            case ALL -> out.bool(true);
            default -> out.bool(false);
        };
    }

    /** The outcomes of a signed comparison of x with y for which a condition holds, or -1 if it tests something else. */
    private static int outcomes(Value condition, Value x, Value y) {
        if (condition.op() == Op.Unary.NOT) {
            int inner = outcomes(condition.operand(0), x, y);
            return inner < 0 ? inner : ALL & ~inner;
        }
        if (!(condition.op() instanceof Op.Compare op) || op.isUnsigned()) return -1;
        boolean straight =
                condition.operand(0).equals(x) && condition.operand(1).equals(y);
        if (!straight
                && !(condition.operand(0).equals(y) && condition.operand(1).equals(x))) return -1;
        int less = straight ? BELOW : ABOVE;
        return op == EQUAL ? SAME : op == NOT_EQUAL ? BELOW | ABOVE : op == LESS ? less : less | SAME;
    }

    @Nullable
    Value compare(Op.Compare op, Value a, Value b) {
        if (a.type().isFloat()) return null;
        if (a.equals(b)) return out.bool(op == EQUAL || op == LESS_OR_EQUAL || op == UNSIGNED_LESS_OR_EQUAL);
        if (b.isConstant() && choosesConstants(a, 3)) {
            return out.select(a.operand(0), out.compare(op, a.operand(1), b), out.compare(op, a.operand(2), b));
        }
        if (a.isConstant() && choosesConstants(b, 3)) {
            return out.select(b.operand(0), out.compare(op, a, b.operand(1)), out.compare(op, a, b.operand(2)));
        }
        Boolean proved = prove(op, a, b);
        if (proved != null) return out.bool(proved);
        if (a.type() == Type.I64 && isInt(a) && isInt(b))
            return out.compare(op, out.cast(Type.I32, a), out.cast(Type.I32, b));
        return null;
    }

    private static boolean choosesConstants(Value value, int depth) {
        return depth > 0
                && value.op() instanceof Op.Select
                && (value.operand(1).isConstant() || choosesConstants(value.operand(1), depth - 1))
                && (value.operand(2).isConstant() || choosesConstants(value.operand(2), depth - 1));
    }

    /** Longs in the range of int compare as their ints do, signed or not. */
    private boolean isInt(Value value) {
        return known.min(value) >= Integer.MIN_VALUE && known.max(value) <= Integer.MAX_VALUE;
    }

    private @Nullable Boolean prove(Op.Compare op, Value a, Value b) {
        if (op.isUnsigned() && !(known.isNonNegative(a) && known.isNonNegative(b))) return null;
        boolean below = known.max(a) < known.min(b);
        boolean above = known.min(a) > known.max(b);
        if (op == EQUAL || op == NOT_EQUAL) return (below || above) ? op == NOT_EQUAL : null;
        boolean strict = op == LESS || op == UNSIGNED_LESS;
        if (strict ? below : known.max(a) <= known.min(b)) return true;
        if (strict ? known.min(a) >= known.max(b) : above) return false;
        return null;
    }
}
