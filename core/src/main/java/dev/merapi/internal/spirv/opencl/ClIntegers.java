package dev.merapi.internal.spirv.opencl;

import dev.merapi.internal.ir.Op;
import dev.merapi.internal.ir.Type;
import dev.merapi.internal.ir.Value;
import dev.merapi.internal.spirv.instruction.IntegerInstructions;
import dev.merapi.internal.spirv.module.DataType;
import dev.merapi.internal.spirv.module.DataType.Kind;
import dev.merapi.internal.spirv.translate.Step;
import dev.merapi.internal.spirv.value.Code;
import dev.merapi.internal.spirv.value.Numbers;
import java.util.List;

/** The integer functions of OpenCL.std, for every width. */
final class ClIntegers {
    private final Code code;
    private final DataType type;
    private final boolean signed;

    private ClIntegers(Code code, DataType type, boolean signed) {
        this.code = code;
        this.type = type;
        this.signed = signed;
    }

    static List<Value> translate(Step step, ClFunction function) {
        Code code = step.code;
        DataType type = step.type(Kind.INTEGER);
        if (function == ClFunction.S_UPSAMPLE || function == ClFunction.U_UPSAMPLE) {
            DataType half = step.lanewise(0, Kind.INTEGER).type();
            step.require(2 * half.bits() == type.bits(), "the result is not twice as wide as the operands");
            return step.map(
                    half,
                    2,
                    x -> Numbers.fromBits(
                            code,
                            type,
                            code.or(
                                    code.shiftLeft(code.cast(Type.I64, x[0]), half.bits()),
                                    Numbers.toLong(code, half, x[1], false))));
        }
        ClIntegers integers = new ClIntegers(code, type, function.name().startsWith("S_"));
        return IntegerInstructions.wrapped(step, function.arity, x -> integers.lane(function, x));
    }

    private Value lane(ClFunction function, Value[] x) {
        Value a = x[0];
        Value b = x[Math.min(1, x.length - 1)];
        int padding = Math.max(0, 32 - type.bits());
        return switch (function) {
            case U_ABS -> a;
            case S_ABS -> Numbers.max(code, a, code.unary(Op.Unary.NEGATE, a), true);
            case S_ABS_DIFF, U_ABS_DIFF ->
                code.subtract(Numbers.max(code, a, b, signed), Numbers.min(code, a, b, signed));
            case S_MIN, U_MIN -> Numbers.min(code, a, b, signed);
            case S_MAX, U_MAX -> Numbers.max(code, a, b, signed);
            case S_CLAMP, U_CLAMP -> Numbers.min(code, Numbers.max(code, a, b, signed), x[2], signed);
            case S_HADD, U_HADD -> code.add(code.and(a, b), halve(code.xor(a, b)));
            case S_RHADD, U_RHADD -> code.subtract(code.or(a, b), halve(code.xor(a, b)));
            case U_ADD_SAT -> code.add(a, Numbers.min(code, code.not(a), b, false));
            case U_SUB_SAT -> code.subtract(a, Numbers.min(code, a, b, false));
            case S_ADD_SAT -> {
                Value sum = wrap(code.add(a, b));
                yield code.select(code.isNegative(code.and(code.xor(a, sum), code.xor(b, sum))), extreme(a), sum);
            }
            case S_SUB_SAT -> {
                Value difference = wrap(code.subtract(a, b));
                yield code.select(
                        code.isNegative(code.and(code.xor(a, b), code.xor(a, difference))), extreme(a), difference);
            }
            case S_MUL_HI, U_MUL_HI -> Numbers.multiplyHigh(code, type, a, b, signed);
            case S_MAD_HI, U_MAD_HI -> code.add(Numbers.multiplyHigh(code, type, a, b, signed), x[2]);
            case S_MAD_SAT, U_MAD_SAT -> saturatedMad(a, b, x[2]);
            // The result is defined only for factors that fit 24 bits.
            case S_MUL24, U_MUL24 -> code.multiply(a, b);
            case S_MAD24, U_MAD24 -> code.add(code.multiply(a, b), x[2]);
            case POPCOUNT -> code.unary(Op.Unary.BIT_COUNT, Numbers.unsigned(code, type, a));
            case CLZ -> code.offset(code.unary(Op.Unary.LEADING_ZEROS, Numbers.unsigned(code, type, a)), -padding);
            case CTZ -> Numbers.min(code, code.unary(Op.Unary.TRAILING_ZEROS, a), code.i32(type.bits()), true);
            case ROTATE -> {
                Value left = code.and(code.cast(Type.I32, b), type.bits() - 1);
                Value right = code.subtract(code.i32(type.bits()), left);
                yield code.or(
                        code.binary(Op.Binary.SHIFT_LEFT, a, left),
                        code.binary(Op.Binary.UNSIGNED_SHIFT_RIGHT, Numbers.unsigned(code, type, a), right));
            }
            default -> throw new AssertionError(function);
        };
    }

    private Value wrap(Value value) {
        return Numbers.fromBits(code, type, value);
    }

    private Value halve(Value value) {
        return signed
                ? code.binary(Op.Binary.SHIFT_RIGHT, value, code.i32(1))
                : code.shiftRight(Numbers.unsigned(code, type, value), 1);
    }

    /** The bound on the side that a value's sign tells. */
    private Value extreme(Value side) {
        Value largest = code.like(side, Numbers.largest(type, signed));
        return signed
                ? code.select(code.isNegative(side), code.like(side, Numbers.smallest(type, true)), largest)
                : largest;
    }

    /** What extends a value to twice its width. */
    private Value extension(Value value) {
        return signed ? code.binary(Op.Binary.SHIFT_RIGHT, value, code.i32(type.bits() - 1)) : code.like(value, 0);
    }

    /** The sum is made at twice the width, and fits if its upper half only extends the lower. */
    private Value saturatedMad(Value a, Value b, Value c) {
        Value low = wrap(code.add(code.multiply(a, b), c));
        Value carry = code.cast(a.type(), Numbers.toBits(code, code.below(low, c)));
        Value high = wrap(code.add(code.add(Numbers.multiplyHigh(code, type, a, b, signed), extension(c)), carry));
        return code.select(code.equal(high, extension(low)), low, extreme(high));
    }
}
