package dev.merapi.internal.emit.lanes.work;

import dev.merapi.internal.ir.Block;
import dev.merapi.internal.ir.Builder;
import dev.merapi.internal.ir.Op;
import dev.merapi.internal.ir.Type;
import dev.merapi.internal.ir.Value;
import dev.merapi.internal.ir.pass.simplify.Rewriting;
import java.util.HashMap;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Spells out the operations that vectors lack in those that they have, with the same results. */
public final class Expansions implements Rewriting.Rule {
    /** A quotient of doubles that are whole numbers below 2 to this power never rounds up to a whole number. */
    private static final int EXACT_BITS = 51;

    private static final double TWO_TO_52 = 0x1p52;

    private record Division(Value dividend, Value divisor, boolean unsigned) {}

    private record Quotient(Value value, Block knownIn) {}

    /** A remainder mostly comes with its quotient. */
    private final Map<Division, Quotient> quotients = new HashMap<>();

    @Override
    public @Nullable Value rewrite(Builder out, Value value) {
        Type type = value.type();
        return switch (value.op()) {
            case Op.Convert.BYTE -> extend(out, value.operand(0), Byte.SIZE);
            case Op.Convert.SHORT -> extend(out, value.operand(0), Short.SIZE);
            case Op.Unary.FLOOR, Op.Unary.CEIL, Op.Unary.RINT, Op.Unary.TRUNCATE ->
                round(out, value.op(), value.operand(0));
            case Op.Binary.MULTIPLY_HIGH -> high(out, value.operand(0), value.operand(1), true);
            case Op.Binary.UNSIGNED_MULTIPLY_HIGH -> high(out, value.operand(0), value.operand(1), false);
            case Op.Binary op
            when op.divides() && type.isInteger() -> divide(out, op, value.operand(0), value.operand(1));
            default -> null;
        };
    }

    private static Value extend(Builder out, Value value, int bits) {
        Value rest = out.i32(Integer.SIZE - bits);
        return out.binary(Op.Binary.SHIFT_RIGHT, out.binary(Op.Binary.SHIFT_LEFT, value, rest), rest);
    }

    /** Adding the least number that has no fraction rounds to the nearest. */
    private static Value round(Builder out, Op how, Value x) {
        Type type = x.type();
        Type word = type.isWide() ? Type.I64 : Type.I32;
        Value whole = out.real(type, type.isWide() ? TWO_TO_52 : 0x1p23);
        Value size = out.unary(Op.Unary.ABS, x);
        Value sign = out.binary(
                Op.Binary.XOR, out.convert(Op.Convert.BITS, word, x), out.convert(Op.Convert.BITS, word, size));
        UnaryOperator<Value> signed = value -> out.convert(
                Op.Convert.BITS, type, out.binary(Op.Binary.OR, out.convert(Op.Convert.BITS, word, value), sign));
        Value nearest = out.binary(Op.Binary.SUBTRACT, out.binary(Op.Binary.ADD, size, whole), whole);
        Value rounded;
        if (how == Op.Unary.TRUNCATE) rounded = signed.apply(stepIf(out, size, nearest, nearest, -1));
        else if (how == Op.Unary.RINT) rounded = signed.apply(nearest);
        else {
            Value near = signed.apply(nearest);
            rounded = how == Op.Unary.FLOOR
                    ? stepIf(out, x, near, near, -1)
                    : signed.apply(stepIf(out, near, x, near, 1));
        }
        return out.select(out.compare(Op.Compare.LESS, size, whole), rounded, x);
    }

    private static Value stepIf(Builder out, Value less, Value greater, Value value, int step) {
        Value stepped = out.binary(Op.Binary.ADD, value, out.real(value.type(), step));
        return out.select(out.compare(Op.Compare.LESS, less, greater), stepped, value);
    }

    private static Value high(Builder out, Value a, Value b, boolean signed) {
        Value half = out.i32(Integer.SIZE);
        Op.Binary down = signed ? Op.Binary.SHIFT_RIGHT : Op.Binary.UNSIGNED_SHIFT_RIGHT;
        if (!a.type().isWide()) {
            Op.Convert wider = signed ? Op.Convert.CAST : Op.Convert.ZERO_EXTEND;
            Value product =
                    out.binary(Op.Binary.MULTIPLY, out.convert(wider, Type.I64, a), out.convert(wider, Type.I64, b));
            return out.cast(Type.I32, out.binary(Op.Binary.UNSIGNED_SHIFT_RIGHT, product, half));
        }
        Value mask = out.i64(0xFFFF_FFFFL);
        Value lowA = out.binary(Op.Binary.AND, a, mask);
        Value lowB = out.binary(Op.Binary.AND, b, mask);
        Value highA = out.binary(down, a, half);
        Value highB = out.binary(down, b, half);
        Value carry = out.binary(Op.Binary.UNSIGNED_SHIFT_RIGHT, out.binary(Op.Binary.MULTIPLY, lowA, lowB), half);
        Value first = multiplyAdd(out, highA, lowB, carry);
        Value second = multiplyAdd(out, lowA, highB, out.binary(Op.Binary.AND, first, mask));
        return multiplyAdd(
                out,
                highA,
                highB,
                out.binary(Op.Binary.ADD, out.binary(down, first, half), out.binary(down, second, half)));
    }

    private static Value multiplyAdd(Builder out, Value a, Value b, Value c) {
        return out.binary(Op.Binary.ADD, out.binary(Op.Binary.MULTIPLY, a, b), c);
    }

    /** A divisor of zero counts as one, as in the scalar form. */
    private Value divide(Builder out, Op.Binary op, Value a, Value given) {
        Type type = a.type();
        boolean unsigned = op == Op.Binary.UNSIGNED_DIVIDE || op == Op.Binary.UNSIGNED_REMAINDER;
        Value b = out.select(out.compare(Op.Compare.EQUAL, given, out.constant(type, 0)), out.constant(type, 1), given);
        Division division = new Division(a, given, unsigned);
        Quotient quotient = quotients.get(division);
        if (quotient == null || !quotient.knownIn().equals(out.block())) {
            quotient = new Quotient(
                    type.isWide() ? divideLongs(out, a, b, unsigned) : divideInts(out, a, b, unsigned), out.block());
            quotients.put(division, quotient);
        }
        if (op == Op.Binary.DIVIDE || op == Op.Binary.UNSIGNED_DIVIDE) return quotient.value();
        return out.binary(Op.Binary.SUBTRACT, a, out.binary(Op.Binary.MULTIPLY, quotient.value(), b));
    }

    private static Value divideInts(Builder out, Value a, Value b, boolean unsigned) {
        if (unsigned)
            return out.cast(
                    Type.I32,
                    divideSmall(
                            out,
                            out.convert(Op.Convert.ZERO_EXTEND, Type.I64, a),
                            out.convert(Op.Convert.ZERO_EXTEND, Type.I64, b)));
        Value quotient = out.cast(Type.I32, out.binary(Op.Binary.DIVIDE, out.cast(Type.F64, a), out.cast(Type.F64, b)));
        // The one quotient that is no int must wrap, and the cast would saturate.
        return out.select(out.compare(Op.Compare.EQUAL, b, out.i32(-1)), out.unary(Op.Unary.NEGATE, a), quotient);
    }

    private static Value divideLongs(Builder out, Value a, Value b, boolean unsigned) {
        Block small = new Block();
        Block large = new Block();
        Block join = new Block();
        out.branch(
                out.compare(Op.Compare.UNSIGNED_LESS, out.binary(Op.Binary.OR, a, b), out.i64(1L << EXACT_BITS)),
                small,
                large);
        out.moveTo(small);
        out.jump(join, divideSmall(out, a, b));
        out.moveTo(large);
        out.jump(join, out.binary(unsigned ? Op.Binary.UNSIGNED_DIVIDE : Op.Binary.DIVIDE, a, b));
        out.moveTo(join);
        return join.addParameter(Type.I64);
    }

    /** A double from 2^52 on holds such a long in its low bits. */
    private static Value divideSmall(Builder out, Value a, Value b) {
        Value offset = out.real(Type.F64, TWO_TO_52);
        Value exponent = out.i64(Double.doubleToRawLongBits(TWO_TO_52));
        UnaryOperator<Value> real = value -> out.binary(
                Op.Binary.SUBTRACT,
                out.convert(Op.Convert.BITS, Type.F64, out.binary(Op.Binary.OR, value, exponent)),
                offset);
        Value quotient = out.binary(Op.Binary.DIVIDE, real.apply(a), real.apply(b));
        Value nearest = out.binary(Op.Binary.ADD, quotient, offset);
        Value floor = stepIf(out, quotient, out.binary(Op.Binary.SUBTRACT, nearest, offset), nearest, -1);
        return out.binary(Op.Binary.XOR, out.convert(Op.Convert.BITS, Type.I64, floor), exponent);
    }
}
