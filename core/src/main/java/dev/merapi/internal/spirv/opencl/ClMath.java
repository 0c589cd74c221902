package dev.merapi.internal.spirv.opencl;

import dev.merapi.internal.ir.Op;
import dev.merapi.internal.ir.Type;
import dev.merapi.internal.ir.Value;
import dev.merapi.internal.spirv.instruction.FloatInstructions;
import dev.merapi.internal.spirv.instruction.MemoryInstructions;
import dev.merapi.internal.spirv.math.LibraryCalls;
import dev.merapi.internal.spirv.module.DataType;
import dev.merapi.internal.spirv.module.DataType.Kind;
import dev.merapi.internal.spirv.translate.Step;
import dev.merapi.internal.spirv.value.Code;
import dev.merapi.internal.spirv.value.Floats;
import dev.merapi.internal.spirv.value.MemoryAccesses;
import dev.merapi.internal.spirv.value.Numbers;
import dev.merapi.internal.spirv.value.TypedValue;
import java.util.List;
import java.util.Locale;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The mathematical and common functions of OpenCL.std. What takes a few operations is built here in the operand's own
 * precision. The rest is the Java library's, in double precision, which keeps floats and halves within one ulp.
 */
final class ClMath {
    private ClMath() {}

    static List<Value> translate(Step step, ClFunction function) {
        Code code = step.code;
        if (function == ClFunction.ILOGB) {
            TypedValue x = step.operand(0, Kind.FLOAT);
            step.require(step.typeLike(Kind.INTEGER, x.type()).bits() == 32, "the result is no integer of 32 bits");
            return Floats.widen(code, x).stream()
                    .map(lane -> LibraryCalls.call(step, "ilogb", lane))
                    .toList();
        }
        DataType type = step.type(Kind.FLOAT);
        return switch (function) {
            case NAN -> {
                step.lanewise(0, Kind.INTEGER);
                yield step.lanes(_ -> Numbers.narrow(code, type, code.real(Type.F32, Double.NaN)));
            }
            case NEXTAFTER -> step.map(type, 2, x -> nextAfter(code, type, x[0], x[1]));
            case LDEXP, POWN, ROOTN -> {
                List<Value> x = Floats.widen(code, step.operand(0, type));
                TypedValue n = step.lanewise(1, Kind.INTEGER);
                yield step.lanes(i ->
                        Numbers.narrow(code, type, library(step, function, x.get(i), code.cast(Type.I32, n.lane(i)))));
            }
            case FRACT -> {
                output(step, 1, FloatInstructions.real(step, 1, x -> code.unary(Op.Unary.FLOOR, x[0])));
                yield FloatInstructions.real(step, 1, x -> fraction(code, type, x[0]));
            }
            case MODF -> {
                output(step, 1, FloatInstructions.real(step, 1, x -> code.unary(Op.Unary.TRUNCATE, x[0])));
                yield FloatInstructions.real(step, 1, x -> {
                    Value rest = code.subtract(x[0], code.unary(Op.Unary.TRUNCATE, x[0]));
                    return Floats.copySign(
                            code, code.select(Floats.isInfinite(code, x[0]), code.like(rest, 0), rest), x[0]);
                });
            }
            case SINCOS -> {
                output(step, 1, FloatInstructions.real(step, 1, x -> LibraryCalls.call(step, "cos", x)));
                yield FloatInstructions.real(step, 1, x -> LibraryCalls.call(step, "sin", x));
            }
            case FREXP -> withInteger(step, 1, "significand", "exponent");
            case LGAMMA_R -> withInteger(step, 1, "lgamma", "gammaSign");
            case REMQUO -> withInteger(step, 2, "remainder", "quotient");
            default -> FloatInstructions.real(step, function.arity, x -> lane(step, function, x));
        };
    }

    private static Value library(Step step, ClFunction function, Value... x) {
        return LibraryCalls.call(step, function.name().toLowerCase(Locale.ROOT).replaceFirst("^(half|native)_", ""), x);
    }

    private static Value lane(Step step, ClFunction function, Value[] x) {
        Code code = step.code;
        Value a = x[0];
        Value approximation = a.type() == Type.F32 ? approximate(code, function, x) : null;
        if (approximation != null) return approximation;
        return switch (function) {
            case FABS -> code.abs(a);
            case CEIL -> code.unary(Op.Unary.CEIL, a);
            case FLOOR -> code.unary(Op.Unary.FLOOR, a);
            case RINT -> code.unary(Op.Unary.RINT, a);
            case TRUNC -> code.unary(Op.Unary.TRUNCATE, a);
            case ROUND -> {
                Value whole = code.unary(Op.Unary.TRUNCATE, a);
                Value near = code.less(code.abs(code.subtract(a, whole)), code.real(a.type(), 0.5));
                yield code.select(near, whole, code.add(whole, Floats.copySign(code, code.like(a, 1), a)));
            }
            case SQRT, HALF_SQRT, NATIVE_SQRT -> code.unary(Op.Unary.SQRT, a);
            case RSQRT, HALF_RSQRT, NATIVE_RSQRT -> code.divide(code.like(a, 1), code.unary(Op.Unary.SQRT, a));
            case HALF_RECIP, NATIVE_RECIP -> code.divide(code.like(a, 1), a);
            case HALF_DIVIDE, NATIVE_DIVIDE -> code.divide(a, x[1]);
            case COPYSIGN -> Floats.copySign(code, a, x[1]);
            case FDIM ->
                code.select(code.compare(Op.Compare.LESS_OR_EQUAL, a, x[1]), code.like(a, 0), code.subtract(a, x[1]));
            case FMAX, FMAX_COMMON -> Floats.max(code, a, x[1]);
            case FMIN, FMIN_COMMON -> Floats.min(code, a, x[1]);
            case FCLAMP -> Floats.min(code, Floats.max(code, a, x[1]), x[2]);
            case MAXMAG -> byMagnitude(code, a, x[1], x[1], a, Floats.max(code, a, x[1]));
            case MINMAG -> byMagnitude(code, a, x[1], a, x[1], Floats.min(code, a, x[1]));
            case MAD -> code.fma(a, x[1], x[2]);
            // Rounding the fused result of halves to a float first could move it onto a tie.
            case FMA ->
                step.type().bits() == 16
                        ? code.fma(code.cast(Type.F64, a), code.cast(Type.F64, x[1]), code.cast(Type.F64, x[2]))
                        : code.fma(a, x[1], x[2]);
            case DEGREES -> code.multiply(a, code.real(a.type(), 180 / Math.PI));
            case RADIANS -> code.multiply(a, code.real(a.type(), Math.PI / 180));
            case MIX -> code.fma(code.subtract(x[1], a), x[2], a);
            case STEP -> code.select(code.less(x[1], a), code.like(a, 0), code.like(a, 1));
            case SMOOTHSTEP -> {
                Value ratio = code.divide(code.subtract(x[2], a), code.subtract(x[1], a));
                Value t = Floats.min(code, Floats.max(code, ratio, code.like(a, 0)), code.like(a, 1));
                yield code.multiply(code.multiply(t, t), code.subtract(code.like(a, 3), code.add(t, t)));
            }
            case SIGN -> {
                Value unit = code.select(code.equal(a, 0), a, Floats.copySign(code, code.like(a, 1), a));
                yield code.select(Floats.isNaN(code, a), code.like(a, 0), unit);
            }
            default -> library(step, function, x);
        };
    }

    /** The hardware's version of a native function of floats; null for any other function. */
    private static @Nullable Value approximate(Code code, ClFunction function, Value[] x) {
        BiFunction<Op.Approximate, Value, Value> fast = (op, value) -> code.emit(op, Type.F32, value);
        BiFunction<Value, Double, Value> scale = (value, factor) -> code.multiply(value, code.real(Type.F32, factor));
        Value a = x[0];
        return switch (function) {
            case NATIVE_SIN -> fast.apply(Op.Approximate.SIN, a);
            case NATIVE_COS -> fast.apply(Op.Approximate.COS, a);
            case NATIVE_TAN -> code.divide(fast.apply(Op.Approximate.SIN, a), fast.apply(Op.Approximate.COS, a));
            case NATIVE_EXP2 -> fast.apply(Op.Approximate.EXP2, a);
            case NATIVE_EXP -> fast.apply(Op.Approximate.EXP2, scale.apply(a, 1 / Math.log(2)));
            case NATIVE_EXP10 -> fast.apply(Op.Approximate.EXP2, scale.apply(a, 1 / Math.log10(2)));
            case NATIVE_LOG2 -> fast.apply(Op.Approximate.LOG2, a);
            case NATIVE_LOG -> scale.apply(fast.apply(Op.Approximate.LOG2, a), Math.log(2));
            case NATIVE_LOG10 -> scale.apply(fast.apply(Op.Approximate.LOG2, a), Math.log10(2));
            case NATIVE_POWR ->
                fast.apply(Op.Approximate.EXP2, code.multiply(x[1], fast.apply(Op.Approximate.LOG2, a)));
            case NATIVE_RECIP -> fast.apply(Op.Approximate.RECIPROCAL, a);
            case NATIVE_DIVIDE -> code.multiply(a, fast.apply(Op.Approximate.RECIPROCAL, x[1]));
            case NATIVE_SQRT -> fast.apply(Op.Approximate.SQRT, a);
            case NATIVE_RSQRT -> fast.apply(Op.Approximate.RECIPROCAL_SQRT, a);
            default -> null;
        };
    }

    private static Value byMagnitude(Code code, Value x, Value y, Value ifLess, Value ifGreater, Value otherwise) {
        return code.select(
                code.less(code.abs(x), code.abs(y)),
                ifLess,
                code.select(code.less(code.abs(y), code.abs(x)), ifGreater, otherwise));
    }

    private static Value fraction(Code code, DataType type, Value x) {
        double belowOne = 1 - (type.bits() == 16 ? 0x1p-11 : type.bits() == 32 ? 0x1p-24 : 0x1p-53);
        Value rest = code.binary(
                Op.Binary.MIN, code.subtract(x, code.unary(Op.Unary.FLOOR, x)), code.real(x.type(), belowOne));
        return code.select(
                code.or(Floats.isInfinite(code, x), code.equal(x, 0)), Floats.copySign(code, code.like(x, 0), x), rest);
    }

    private static Value nextAfter(Code code, DataType type, Value from, Value towards) {
        Value x = Numbers.widen(code, type, from);
        Value y = Numbers.widen(code, type, towards);
        Value bits = Numbers.toBits(code, from);
        Value outwards = code.xor(code.less(x, y), code.isNegative(x));
        Value stepped = code.add(bits, code.select(outwards, code.like(bits, 1), code.like(bits, -1)));
        Value least =
                code.or(code.and(Numbers.toBits(code, towards), Numbers.smallest(type, true)), code.like(bits, 1));
        Value next = Numbers.fromBits(code, type, code.select(code.equal(x, 0), least, stepped));
        return code.select(
                Floats.isNaN(code, x),
                from,
                code.select(code.or(Floats.isNaN(code, y), code.equal(x, y)), towards, next));
    }

    /** Stores a second result, of the first one's type. */
    private static void output(Step step, int index, List<Value> lanes) {
        TypedValue pointer = MemoryInstructions.writable(step, index);
        step.require(
                step.pointee(pointer.type()).matches(step.type()), "the pointer does not point to the result's type");
        step.translation.memory.store(
                step.in, pointer, new TypedValue(step.type(), lanes), MemoryAccesses.Access.of(step.type()));
    }

    /** A function that also stores an int for each lane, through the pointer after its other operands. */
    private static List<Value> withInteger(Step step, int arity, String result, String stored) {
        DataType type = step.type();
        TypedValue pointer = MemoryInstructions.writable(step, arity);
        DataType integers = step.pointee(pointer.type());
        step.require(
                integers.holds(Kind.INTEGER) && integers.bits() == 32 && integers.lanes() == type.lanes(),
                "the pointer does not point to an int for each component");
        List<Value> lanes = step.map(
                type,
                arity,
                x -> LibraryCalls.call(
                        step,
                        stored,
                        Stream.of(x)
                                .map(lane -> Numbers.widen(step.code, type, lane))
                                .toArray(Value[]::new)));
        step.translation.memory.store(
                step.in, pointer, new TypedValue(integers, lanes), MemoryAccesses.Access.of(integers));
        return FloatInstructions.real(step, arity, x -> LibraryCalls.call(step, result, x));
    }
}
