package dev.merapi.internal.spirv.instruction;

import dev.merapi.internal.ir.Op;
import dev.merapi.internal.ir.Type;
import dev.merapi.internal.ir.Value;
import dev.merapi.internal.spirv.module.DataType;
import dev.merapi.internal.spirv.module.DataType.Kind;
import dev.merapi.internal.spirv.module.Opcode;
import dev.merapi.internal.spirv.translate.Step;
import dev.merapi.internal.spirv.value.Code;
import dev.merapi.internal.spirv.value.Numbers;
import dev.merapi.internal.spirv.value.TypedValue;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** Arithmetic, comparisons and bit operations on integers and booleans. */
public final class IntegerInstructions {
    private IntegerInstructions() {}

    public static List<Value> translate(Step step) {
        Code code = step.code;
        DataType type = step.type();
        return switch (step.opcode) {
            case S_NEGATE -> wrapped(step, 1, x -> code.unary(Op.Unary.NEGATE, x[0]));
            case NOT -> wrapped(step, 1, x -> code.not(x[0]));
            case I_ADD -> binary(step, Op.Binary.ADD);
            case I_SUB -> binary(step, Op.Binary.SUBTRACT);
            case I_MUL -> binary(step, Op.Binary.MULTIPLY);
            case S_DIV -> binary(step, Op.Binary.DIVIDE);
            case S_REM -> binary(step, Op.Binary.REMAINDER);
            case BITWISE_AND -> binary(step, Op.Binary.AND);
            case BITWISE_OR -> binary(step, Op.Binary.OR);
            case BITWISE_XOR -> binary(step, Op.Binary.XOR);
            case U_DIV, U_MOD -> {
                Op.Binary op = step.opcode == Opcode.U_DIV ? Op.Binary.UNSIGNED_DIVIDE : Op.Binary.UNSIGNED_REMAINDER;
                yield wrapped(
                        step,
                        2,
                        x -> code.binary(op, Numbers.unsigned(code, type, x[0]), Numbers.unsigned(code, type, x[1])));
            }
            case S_MOD ->
                wrapped(step, 2, x -> {
                    Value rest = code.binary(Op.Binary.REMAINDER, x[0], x[1]);
                    Value opposed = code.and(code.not(code.equal(rest, 0)), code.isNegative(code.xor(rest, x[1])));
                    return code.select(opposed, code.add(rest, x[1]), rest);
                });
            case I_ADD_CARRY, I_SUB_BORROW, U_MUL_EXTENDED, S_MUL_EXTENDED -> pair(step);
            case SHIFT_LEFT_LOGICAL -> shift(step, Op.Binary.SHIFT_LEFT);
            case SHIFT_RIGHT_ARITHMETIC -> shift(step, Op.Binary.SHIFT_RIGHT);
            case SHIFT_RIGHT_LOGICAL -> shift(step, Op.Binary.UNSIGNED_SHIFT_RIGHT);
            case BIT_REVERSE ->
                wrapped(
                        step,
                        1,
                        x -> code.shiftRight(code.unary(Op.Unary.REVERSE_BITS, x[0]), Math.max(0, 32 - type.bits())));
            case BIT_COUNT -> {
                TypedValue operand = step.operand(0, Kind.INTEGER);
                step.typeLike(Kind.INTEGER, operand.type());
                yield step.lanes(i -> Numbers.fromBits(
                        code,
                        type,
                        code.unary(Op.Unary.BIT_COUNT, Numbers.unsigned(code, operand.type(), operand.lane(i)))));
            }
            case BIT_FIELD_INSERT ->
                wrapped(step, 2, x -> {
                    Value mask = code.binary(Op.Binary.SHIFT_LEFT, ones(code, x[0], step.index(3)), step.index(2));
                    Value placed = code.binary(Op.Binary.SHIFT_LEFT, x[1], step.index(2));
                    return code.xor(x[0], code.and(code.xor(x[0], placed), mask));
                });
            case BIT_FIELD_U_EXTRACT, BIT_FIELD_S_EXTRACT ->
                wrapped(step, 1, x -> {
                    Value mask = ones(code, x[0], step.index(2));
                    Value field = code.and(code.binary(Op.Binary.UNSIGNED_SHIFT_RIGHT, x[0], step.index(1)), mask);
                    Value sign = code.xor(mask, code.shiftRight(mask, 1));
                    return step.opcode == Opcode.BIT_FIELD_U_EXTRACT
                            ? field
                            : code.subtract(code.xor(field, sign), sign);
                });
            case I_EQUAL -> compare(step, Op.Compare.EQUAL, 0);
            case I_NOT_EQUAL -> compare(step, Op.Compare.NOT_EQUAL, 0);
            case S_LESS_THAN -> compare(step, Op.Compare.LESS, 0);
            case S_GREATER_THAN -> compare(step, Op.Compare.LESS, 1);
            case S_LESS_THAN_EQUAL -> compare(step, Op.Compare.LESS_OR_EQUAL, 0);
            case S_GREATER_THAN_EQUAL -> compare(step, Op.Compare.LESS_OR_EQUAL, 1);
            case U_LESS_THAN -> compare(step, Op.Compare.UNSIGNED_LESS, 0);
            case U_GREATER_THAN -> compare(step, Op.Compare.UNSIGNED_LESS, 1);
            case U_LESS_THAN_EQUAL -> compare(step, Op.Compare.UNSIGNED_LESS_OR_EQUAL, 0);
            case U_GREATER_THAN_EQUAL -> compare(step, Op.Compare.UNSIGNED_LESS_OR_EQUAL, 1);
            case LOGICAL_NOT -> step.map(step.type(Kind.BOOL), 1, x -> code.not(x[0]));
            case LOGICAL_AND -> step.map(step.type(Kind.BOOL), 2, x -> code.and(x[0], x[1]));
            case LOGICAL_OR -> step.map(step.type(Kind.BOOL), 2, x -> code.or(x[0], x[1]));
            case LOGICAL_NOT_EQUAL -> step.map(step.type(Kind.BOOL), 2, x -> code.xor(x[0], x[1]));
            case LOGICAL_EQUAL -> step.map(step.type(Kind.BOOL), 2, x -> code.not(code.xor(x[0], x[1])));
            default -> throw new AssertionError(step.in);
        };
    }

    /** For operands of the result's type, where only the low bits of each lane's result count. */
    public static List<Value> wrapped(Step step, int arity, Function<Value[], Value> lane) {
        DataType type = step.type(Kind.INTEGER);
        return step.map(type, arity, x -> Numbers.fromBits(step.code, type, lane.apply(x)));
    }

    private static List<Value> binary(Step step, Op.Binary op) {
        return wrapped(step, 2, x -> step.code.binary(op, x[0], x[1]));
    }

    private static List<Value> compare(Step step, Op.Compare op, int left) {
        DataType type = step.operand(0, Kind.INTEGER).type();
        step.typeLike(Kind.BOOL, type);
        return step.map(type, 2, x -> step.code.compare(op, x[left], x[1 - left]));
    }

    private static List<Value> shift(Step step, Op.Binary op) {
        Code code = step.code;
        DataType type = step.type(Kind.INTEGER);
        TypedValue base = step.operand(0, type);
        TypedValue distance = step.lanewise(1, Kind.INTEGER);
        return step.lanes(i -> {
            Value value =
                    op == Op.Binary.UNSIGNED_SHIFT_RIGHT ? Numbers.unsigned(code, type, base.lane(i)) : base.lane(i);
            return Numbers.fromBits(code, type, code.binary(op, value, code.cast(Type.I32, distance.lane(i))));
        });
    }

    /** A mask of the low {@code count} bits, which may be none or all. */
    private static Value ones(Code code, Value model, Value count) {
        Value some =
                code.binary(Op.Binary.UNSIGNED_SHIFT_RIGHT, code.like(model, -1), code.unary(Op.Unary.NEGATE, count));
        return code.select(code.equal(count, 0), code.like(model, 0), some);
    }

    /** The operations whose result is a struct of a low part and a high one. */
    private static List<Value> pair(Step step) {
        Code code = step.code;
        DataType type = step.operand(0, Kind.INTEGER).type();
        DataType result = step.type();
        step.require(
                result.kind == Kind.STRUCT
                        && result.count == 2
                        && result.member(0).type().matches(type)
                        && result.member(1).type().matches(type),
                "the result is no struct of two of the operands' type");
        Op.Binary op = step.opcode == Opcode.I_ADD_CARRY
                ? Op.Binary.ADD
                : step.opcode == Opcode.I_SUB_BORROW ? Op.Binary.SUBTRACT : Op.Binary.MULTIPLY;
        List<Value> leaves =
                new ArrayList<>(step.map(type, 2, x -> Numbers.fromBits(code, type, code.binary(op, x[0], x[1]))));
        leaves.addAll(step.map(type, 2, x -> {
            if (op == Op.Binary.MULTIPLY)
                return Numbers.multiplyHigh(code, type, x[0], x[1], step.opcode == Opcode.S_MUL_EXTENDED);
            Value carry = code.below(op == Op.Binary.ADD ? code.not(x[0]) : x[0], x[1]);
            return code.cast(type.irType(), Numbers.toBits(code, carry));
        }));
        return leaves;
    }
}
