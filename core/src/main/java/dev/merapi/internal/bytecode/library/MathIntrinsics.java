package dev.merapi.internal.bytecode.library;

import dev.merapi.internal.bytecode.classfile.Callee;
import dev.merapi.internal.bytecode.interpret.Arithmetic;
import dev.merapi.internal.bytecode.interpret.Compilation;
import dev.merapi.internal.bytecode.value.Datum;
import dev.merapi.internal.bytecode.value.Datum.*;
import dev.merapi.internal.bytecode.value.Output;
import dev.merapi.internal.ir.Op;
import dev.merapi.internal.ir.Type;
import dev.merapi.internal.ir.Value;
import dev.merapi.internal.kernel.matrix.Factor;
import dev.merapi.kernel.BFloat16;
import dev.merapi.kernel.FastMath;
import org.jspecify.annotations.Nullable;

/** The numeric methods that become instructions or calls of shared procedures. All others are inlined as they are. */
final class MathIntrinsics {
    private MathIntrinsics() {}

    /** The result of a static call, or null if the method is none of these. */
    static @Nullable Value invoke(Compilation compilation, Procedures procedures, Callee callee, Datum[] arguments) {
        if (arguments.length == 0
                || !(arguments[0] instanceof Primitive && arguments[arguments.length - 1] instanceof Primitive))
            return null;
        Output out = compilation.out;
        Class<?> owner = callee.owner;
        Value a = arguments[0].value();
        Value b = arguments[arguments.length - 1].value();
        if (owner == Math.class || owner == StrictMath.class) return math(compilation, procedures, callee, arguments);
        if (owner == Integer.class || owner == Long.class) return integer(compilation, callee.name, a, b);
        if (owner == Float.class || owner == Double.class) return real(out, callee.name, a);
        if (owner == BFloat16.class
                && callee.name.equals("round")
                && compilation.settings.target().multiplies(Factor.BFLOAT))
            return out.convert(Op.Convert.TO_BFLOAT, Type.I32, a);
        return owner == FastMath.class ? approximate(out, callee.name, a) : null;
    }

    private static @Nullable Value math(
            Compilation compilation, Procedures procedures, Callee callee, Datum[] arguments) {
        Output out = compilation.out;
        Value[] values = new Value[arguments.length];
        for (int i = 0; i < values.length; i++) values[i] = arguments[i].value();
        Value a = values[0];
        if (callee.owner == Math.class && (callee.name.equals("exp") || callee.name.equals("log"))) {
            return compilation
                    .calls
                    .invokeStatic(new Callee(DeviceMath.class, callee.name, callee.descriptor), arguments)
                    .value();
        }
        // The JDK's own pow begins with this case.
        if (callee.name.equals("pow") && values[1].equals(out.real(Type.F64, 2)))
            return out.binary(Op.Binary.MULTIPLY, a, a);
        return switch (callee.name) {
            case "abs" -> out.unary(Op.Unary.ABS, a);
            case "sqrt" -> out.unary(Op.Unary.SQRT, a);
            case "floor" -> out.unary(Op.Unary.FLOOR, a);
            case "ceil" -> out.unary(Op.Unary.CEIL, a);
            case "rint" -> out.unary(Op.Unary.RINT, a);
            case "min" -> out.binary(Op.Binary.MIN, a, values[1]);
            case "max" -> out.binary(Op.Binary.MAX, a, values[1]);
            case "multiplyHigh" -> out.binary(Op.Binary.MULTIPLY_HIGH, a, values[1]);
            case "unsignedMultiplyHigh" -> out.binary(Op.Binary.UNSIGNED_MULTIPLY_HIGH, a, values[1]);
            case "fma" -> out.emit(new Op.Fma(), a.type(), values);
            case "sin",
                    "cos",
                    "tan",
                    "asin",
                    "acos",
                    "atan",
                    "atan2",
                    "exp",
                    "expm1",
                    "log",
                    "log10",
                    "log1p",
                    "pow",
                    "cbrt",
                    "hypot",
                    "sinh",
                    "cosh",
                    "tanh",
                    "IEEEremainder" ->
                procedures.call(out, new Callee(StrictMath.class, callee.name, callee.descriptor), values);
            default -> null;
        };
    }

    private static @Nullable Value integer(Compilation compilation, String name, Value a, Value b) {
        Output out = compilation.out;
        return switch (name) {
            case "bitCount" -> out.unary(Op.Unary.BIT_COUNT, a);
            case "numberOfLeadingZeros" -> out.unary(Op.Unary.LEADING_ZEROS, a);
            case "numberOfTrailingZeros" -> out.unary(Op.Unary.TRAILING_ZEROS, a);
            case "reverse" -> out.unary(Op.Unary.REVERSE_BITS, a);
            case "toUnsignedLong" -> out.convert(Op.Convert.ZERO_EXTEND, Type.I64, a);
            case "divideUnsigned" -> Arithmetic.divide(compilation, Op.Binary.UNSIGNED_DIVIDE, a, b);
            case "remainderUnsigned" -> Arithmetic.divide(compilation, Op.Binary.UNSIGNED_REMAINDER, a, b);
            case "compare" -> order(out, Op.Compare.LESS, a, b);
            case "compareUnsigned" -> order(out, Op.Compare.UNSIGNED_LESS, a, b);
            default -> null;
        };
    }

    private static Value order(Output out, Op.Compare less, Value a, Value b) {
        return out.select(out.compare(less, a, b), out.i32(-1), out.integer(out.compare(Op.Compare.NOT_EQUAL, a, b)));
    }

    private static @Nullable Value real(Output out, String name, Value a) {
        return switch (name) {
            case "floatToRawIntBits", "doubleToRawLongBits" -> out.rawBits(a);
            case "floatToIntBits", "doubleToLongBits" -> out.canonicalBits(a);
            case "intBitsToFloat" -> out.convert(Op.Convert.BITS, Type.F32, a);
            case "longBitsToDouble" -> out.convert(Op.Convert.BITS, Type.F64, a);
            case "float16ToFloat" -> out.convert(Op.Convert.FROM_HALF, Type.F32, a);
            case "floatToFloat16" -> out.convert(Op.Convert.TO_HALF, Type.I32, a);
            default -> null;
        };
    }

    private static @Nullable Value approximate(Output out, String name, Value a) {
        Op.Approximate op = switch (name) {
            case "sin" -> Op.Approximate.SIN;
            case "cos" -> Op.Approximate.COS;
            case "exp2" -> Op.Approximate.EXP2;
            case "log2" -> Op.Approximate.LOG2;
            case "reciprocal" -> Op.Approximate.RECIPROCAL;
            case "sqrt" -> Op.Approximate.SQRT;
            case "reciprocalSqrt" -> Op.Approximate.RECIPROCAL_SQRT;
            case "tanh" -> Op.Approximate.TANH;
            default -> null;
        };
        return op == null ? null : out.emit(op, Type.F32, a);
    }
}
