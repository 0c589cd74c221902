package dev.merapi.internal.spirv.instruction;

import dev.merapi.internal.ir.Folding;
import dev.merapi.internal.ir.Op;
import dev.merapi.internal.ir.Type;
import dev.merapi.internal.ir.Value;
import dev.merapi.internal.spirv.math.LibraryCalls;
import dev.merapi.internal.spirv.module.DataType;
import dev.merapi.internal.spirv.module.DataType.Kind;
import dev.merapi.internal.spirv.module.Opcode;
import dev.merapi.internal.spirv.translate.Step;
import dev.merapi.internal.spirv.value.Code;
import dev.merapi.internal.spirv.value.Floats;
import dev.merapi.internal.spirv.value.Numbers;
import dev.merapi.internal.spirv.value.TypedValue;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/** Arithmetic and tests on floats. A half is computed as a float, which has enough bits to round only once. */
public final class FloatInstructions {
    private FloatInstructions() {}

    public static List<Value> translate(Step step) {
        Code code = step.code;
        return switch (step.opcode) {
            case F_NEGATE -> real(step, 1, x -> code.unary(Op.Unary.NEGATE, x[0]));
            case F_ADD -> real(step, 2, x -> code.add(x[0], x[1]));
            case F_SUB -> real(step, 2, x -> code.subtract(x[0], x[1]));
            case F_MUL -> real(step, 2, x -> code.multiply(x[0], x[1]));
            case F_DIV -> real(step, 2, x -> code.divide(x[0], x[1]));
            case F_REM -> real(step, 2, x -> remainder(step, x[0], x[1]));
            case F_MOD ->
                real(step, 2, x -> {
                    Value rest = remainder(step, x[0], x[1]);
                    Value opposed = code.xor(Floats.hasSign(code, rest), Floats.hasSign(code, x[1]));
                    Value turned =
                            code.select(code.equal(rest, 0), code.unary(Op.Unary.NEGATE, rest), code.add(rest, x[1]));
                    return code.select(opposed, turned, rest);
                });
            case VECTOR_TIMES_SCALAR -> {
                DataType scalar = step.type(Kind.FLOAT).scalar();
                Value factor =
                        Numbers.widen(code, scalar, step.operand(1, scalar).scalar());
                yield real(step, 1, x -> code.multiply(x[0], factor));
            }
            case DOT -> {
                TypedValue first = step.operand(0, Kind.FLOAT);
                step.require(
                        step.type().matches(first.type().scalar()),
                        "the result is not of the operands' component type");
                yield List.of(Numbers.narrow(
                        code,
                        step.type(),
                        Floats.dot(
                                code, Floats.widen(code, first), Floats.widen(code, step.operand(1, first.type())))));
            }
            case IS_NAN -> test(step, 1, x -> Floats.isNaN(code, x[0]));
            case IS_INF -> test(step, 1, x -> Floats.isInfinite(code, x[0]));
            case IS_FINITE -> test(step, 1, x -> isFinite(code, x[0]));
            case IS_NORMAL -> {
                int bits = step.operand(0, Kind.FLOAT).type().bits();
                double least = bits == 16 ? 0x1p-14 : bits == 32 ? Float.MIN_NORMAL : Double.MIN_NORMAL;
                yield test(
                        step,
                        1,
                        x -> code.and(
                                isFinite(code, x[0]), atMost(code, code.real(x[0].type(), least), code.abs(x[0]))));
            }
            case SIGN_BIT_SET -> {
                TypedValue operand = step.operand(0, Kind.FLOAT);
                step.typeLike(Kind.BOOL, operand.type());
                yield step.lanes(i -> Floats.hasSign(code, operand.lane(i)));
            }
            case ORDERED -> test(step, 2, x -> code.not(code.or(Floats.isNaN(code, x[0]), Floats.isNaN(code, x[1]))));
            case UNORDERED -> test(step, 2, x -> code.or(Floats.isNaN(code, x[0]), Floats.isNaN(code, x[1])));
            case F_ORD_EQUAL -> test(step, 2, x -> code.equal(x[0], x[1]));
            case F_UNORD_NOT_EQUAL -> test(step, 2, x -> code.compare(Op.Compare.NOT_EQUAL, x[0], x[1]));
            case F_ORD_NOT_EQUAL, LESS_OR_GREATER -> test(step, 2, x -> differ(code, x[0], x[1]));
            case F_UNORD_EQUAL -> test(step, 2, x -> code.not(differ(code, x[0], x[1])));
            case F_ORD_LESS_THAN -> test(step, 2, x -> code.less(x[0], x[1]));
            case F_ORD_GREATER_THAN -> test(step, 2, x -> code.less(x[1], x[0]));
            case F_ORD_LESS_THAN_EQUAL -> test(step, 2, x -> atMost(code, x[0], x[1]));
            case F_ORD_GREATER_THAN_EQUAL -> test(step, 2, x -> atMost(code, x[1], x[0]));
            case F_UNORD_LESS_THAN -> test(step, 2, x -> code.not(atMost(code, x[1], x[0])));
            case F_UNORD_GREATER_THAN -> test(step, 2, x -> code.not(atMost(code, x[0], x[1])));
            case F_UNORD_LESS_THAN_EQUAL -> test(step, 2, x -> code.not(code.less(x[1], x[0])));
            case F_UNORD_GREATER_THAN_EQUAL -> test(step, 2, x -> code.not(code.less(x[0], x[1])));
            default -> throw new AssertionError(step.in);
        };
    }

    /** For operands of the result's type. A lane gets F32s or F64s, and may give either. */
    public static List<Value> real(Step step, int arity, Function<Value[], Value> lane) {
        DataType type = step.type(Kind.FLOAT);
        return step.map(type, arity, x -> Numbers.narrow(step.code, type, lane.apply(widen(step.code, type, x))));
    }

    private static List<Value> test(Step step, int arity, Function<Value[], Value> lane) {
        DataType type = step.operand(0, Kind.FLOAT).type();
        step.typeLike(Kind.BOOL, type);
        return step.map(type, arity, x -> lane.apply(widen(step.code, type, x)));
    }

    private static Value[] widen(Code code, DataType type, Value[] lanes) {
        return Stream.of(lanes).map(lane -> Numbers.widen(code, type, lane)).toArray(Value[]::new);
    }

    private static Value isFinite(Code code, Value x) {
        return code.less(code.abs(x), code.real(x.type(), Double.POSITIVE_INFINITY));
    }

    private static Value atMost(Code code, Value x, Value y) {
        return code.compare(Op.Compare.LESS_OR_EQUAL, x, y);
    }

    private static Value differ(Code code, Value x, Value y) {
        return code.or(code.less(x, y), code.less(y, x));
    }

    private static Value remainder(Step step, Value x, Value y) {
        Type type = x.type();
        if (x.isConstant() && y.isConstant())
            return step.code.real(type, Folding.real(type, x.bits()) % Folding.real(type, y.bits()));
        // The library's code has loops, and the prologue is one block.
        if (step.in.opcode() == Opcode.SPEC_CONSTANT_OP) throw step.in.unsupported("a float remainder of an address");
        return step.code.cast(type, LibraryCalls.call(step, "fmod", x, y));
    }
}
