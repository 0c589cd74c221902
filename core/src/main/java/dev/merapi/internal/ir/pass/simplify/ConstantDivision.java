package dev.merapi.internal.ir.pass.simplify;

import static dev.merapi.internal.ir.Op.Binary.ADD;
import static dev.merapi.internal.ir.Op.Binary.DIVIDE;
import static dev.merapi.internal.ir.Op.Binary.MULTIPLY;
import static dev.merapi.internal.ir.Op.Binary.MULTIPLY_HIGH;
import static dev.merapi.internal.ir.Op.Binary.REMAINDER;
import static dev.merapi.internal.ir.Op.Binary.SHIFT_RIGHT;
import static dev.merapi.internal.ir.Op.Binary.SUBTRACT;
import static dev.merapi.internal.ir.Op.Binary.UNSIGNED_DIVIDE;
import static dev.merapi.internal.ir.Op.Binary.UNSIGNED_MULTIPLY_HIGH;
import static dev.merapi.internal.ir.Op.Binary.UNSIGNED_SHIFT_RIGHT;

import dev.merapi.internal.ir.Builder;
import dev.merapi.internal.ir.Op;
import dev.merapi.internal.ir.Procedure;
import dev.merapi.internal.ir.Value;
import java.math.BigInteger;

/**
 * Turns the division of an integer by a constant into a multiplication, by the method of Granlund and Montgomery. GPUs
 * have no divider, and NVIDIA's assembler leaves this to the compiler before it.
 */
public final class ConstantDivision {
    private final Builder out;
    private final Value dividend;
    private final int width;

    private ConstantDivision(Builder out, Value dividend) {
        this.out = out;
        this.dividend = dividend;
        this.width = dividend.type().isWide() ? 64 : 32;
    }

    /** Rewrites a procedure in place. */
    public static void run(Procedure procedure) {
        Rewriting.apply(
                procedure,
                (out, value) -> value.op() instanceof Op.Binary op
                                && op.divides()
                                && value.type().isInteger()
                                && value.operand(1).isConstant()
                                && value.operand(1).bits() != 0
                        ? new ConstantDivision(out, value.operand(0))
                                .expand(op, value.operand(1).bits())
                        : null);
    }

    private Value expand(Op.Binary op, long divisor) {
        Value quotient = op == DIVIDE || op == REMAINDER ? signed(divisor) : unsigned(divisor);
        if (op == DIVIDE || op == UNSIGNED_DIVIDE) return quotient;
        return out.binary(SUBTRACT, dividend, out.binary(MULTIPLY, quotient, out.constant(dividend.type(), divisor)));
    }

    private Value signed(long divisor) {
        BigInteger magnitude = BigInteger.valueOf(divisor).abs();
        int log = ceilingLog(magnitude);
        Value sign = shift(SHIFT_RIGHT, dividend, width - 1);
        Value quotient;
        if (log == 0) {
            quotient = dividend;
        } else if (magnitude.bitCount() == 1) {
            quotient =
                    shift(SHIFT_RIGHT, out.binary(ADD, dividend, shift(UNSIGNED_SHIFT_RIGHT, sign, width - log)), log);
        } else {
            Value high = out.binary(MULTIPLY_HIGH, dividend, reciprocal(magnitude, width + log - 1));
            quotient = out.binary(SUBTRACT, shift(SHIFT_RIGHT, out.binary(ADD, high, dividend), log - 1), sign);
        }
        return divisor < 0 ? out.unary(Op.Unary.NEGATE, quotient) : quotient;
    }

    private Value unsigned(long bits) {
        BigInteger divisor = BigInteger.valueOf(bits).mod(BigInteger.ONE.shiftLeft(width));
        int log = ceilingLog(divisor);
        if (divisor.bitCount() == 1) return shift(UNSIGNED_SHIFT_RIGHT, dividend, log);
        Value high = out.binary(UNSIGNED_MULTIPLY_HIGH, dividend, reciprocal(divisor, width + log));
        Value halfRest = shift(UNSIGNED_SHIFT_RIGHT, out.binary(SUBTRACT, dividend, high), 1);
        return shift(UNSIGNED_SHIFT_RIGHT, out.binary(ADD, high, halfRest), log - 1);
    }

    /** {@code 2^scale / divisor}, rounded up. It loses its top bit, for which the caller adds the dividend. */
    private Value reciprocal(BigInteger divisor, int scale) {
        return out.constant(
                dividend.type(), BigInteger.ONE.shiftLeft(scale).divide(divisor).longValue() + 1);
    }

    private static int ceilingLog(BigInteger number) {
        return number.subtract(BigInteger.ONE).bitLength();
    }

    private Value shift(Op.Binary op, Value value, int distance) {
        return out.binary(op, value, out.i32(distance));
    }
}
