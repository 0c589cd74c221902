package dev.merapi.internal.ir;

import dev.merapi.kernel.BFloat16;
import org.jspecify.annotations.Nullable;

/** Computes operations on constants, as raw bits. This is the reference for what each operation means. */
public final class Folding {
    private Folding() {}

    /** The result's bits, or null unless the operation is arithmetic and all its operands are constants. */
    public static @Nullable Long fold(Op op, Type type, Value[] operands) {
        if (operands.length == 0) return null;
        for (Value operand : operands) {
            if (!operand.isConstant()) return null;
        }
        Type from = operands[0].type();
        long a = operands[0].bits();
        Long bits = switch (op) {
            case Op.Unary unary -> unary(unary, from, a);
            case Op.Binary binary -> binary(binary, from, a, operands[1].bits());
            case Op.Compare compare -> compare(compare, from, a, operands[1].bits()) ? 1L : 0L;
            case Op.Convert convert -> convert(convert, from, type, a);
            case Op.Fma _ -> fma(from, a, operands[1].bits(), operands[2].bits());
            default -> null;
        };
        return bits == null ? null : normalize(type, bits);
    }

    /** Brings bits into the form that {@link Op.Const} asks for. */
    public static long normalize(Type type, long bits) {
        return type == Type.BOOL ? bits & 1 : type.isWide() ? bits : (int) bits;
    }

    /** The bits of a number rounded to a float type. */
    public static long bitsOf(Type type, double value) {
        return type == Type.F32 ? Float.floatToRawIntBits((float) value) : Double.doubleToRawLongBits(value);
    }

    /** A float's value. Double arithmetic rounded to float equals float arithmetic for all but the fused operation. */
    public static double real(Type type, long bits) {
        return type == Type.F32 ? Float.intBitsToFloat((int) bits) : Double.longBitsToDouble(bits);
    }

    private static long unsigned(Type type, long bits) {
        return type.isWide() ? bits : bits & 0xFFFF_FFFFL;
    }

    private static long unary(Op.Unary op, Type type, long a) {
        double x = real(type, a);
        long sign = type.isWide() ? Long.MIN_VALUE : Integer.MIN_VALUE;
        return switch (op) {
            case NEGATE -> type.isFloat() ? a ^ sign : -a;
            case NOT -> ~a;
            case ABS -> type.isFloat() ? a & ~sign : Math.abs(a);
            case SQRT -> bitsOf(type, Math.sqrt(x));
            case FLOOR -> bitsOf(type, Math.floor(x));
            case CEIL -> bitsOf(type, Math.ceil(x));
            case RINT -> bitsOf(type, Math.rint(x));
            case TRUNCATE -> bitsOf(type, x < 0 ? Math.ceil(x) : Math.floor(x));
            case BIT_COUNT -> Long.bitCount(unsigned(type, a));
            case LEADING_ZEROS -> type.isWide() ? Long.numberOfLeadingZeros(a) : Integer.numberOfLeadingZeros((int) a);
            case TRAILING_ZEROS ->
                type.isWide() ? Long.numberOfTrailingZeros(a) : Integer.numberOfTrailingZeros((int) a);
            case REVERSE_BITS -> type.isWide() ? Long.reverse(a) : Integer.reverse((int) a);
        };
    }

    private static long binary(Op.Binary op, Type type, long a, long b) {
        double x = real(type, a);
        double y = real(type, b);
        boolean real = type.isFloat();
        int distance = (int) b & (type.isWide() ? 63 : 31);
        return switch (op) {
            case ADD -> real ? bitsOf(type, x + y) : a + b;
            case SUBTRACT -> real ? bitsOf(type, x - y) : a - b;
            case MULTIPLY -> real ? bitsOf(type, x * y) : a * b;
            case DIVIDE -> real ? bitsOf(type, x / y) : b == 0 ? 0 : a / b;
            case REMAINDER -> b == 0 ? 0 : a % b;
            case UNSIGNED_DIVIDE -> b == 0 ? 0 : Long.divideUnsigned(unsigned(type, a), unsigned(type, b));
            case UNSIGNED_REMAINDER -> b == 0 ? 0 : Long.remainderUnsigned(unsigned(type, a), unsigned(type, b));
            case MULTIPLY_HIGH -> type.isWide() ? Math.multiplyHigh(a, b) : (a * b) >> 32;
            case UNSIGNED_MULTIPLY_HIGH ->
                type.isWide() ? Math.unsignedMultiplyHigh(a, b) : (unsigned(type, a) * unsigned(type, b)) >>> 32;
            case MIN -> real ? bitsOf(type, Math.min(x, y)) : Math.min(a, b);
            case MAX -> real ? bitsOf(type, Math.max(x, y)) : Math.max(a, b);
            case AND -> a & b;
            case OR -> a | b;
            case XOR -> a ^ b;
            case SHIFT_LEFT -> a << distance;
            case SHIFT_RIGHT -> a >> distance;
            case UNSIGNED_SHIFT_RIGHT -> unsigned(type, a) >>> distance;
        };
    }

    private static boolean compare(Op.Compare op, Type type, long a, long b) {
        double x = real(type, a);
        double y = real(type, b);
        return switch (op) {
            case EQUAL -> type.isFloat() ? x == y : a == b;
            case NOT_EQUAL -> type.isFloat() ? x != y : a != b;
            case LESS -> type.isFloat() ? x < y : a < b;
            case LESS_OR_EQUAL -> type.isFloat() ? x <= y : a <= b;
            case UNSIGNED_LESS -> Long.compareUnsigned(a, b) < 0;
            case UNSIGNED_LESS_OR_EQUAL -> Long.compareUnsigned(a, b) <= 0;
        };
    }

    private static long convert(Op.Convert op, Type from, Type to, long a) {
        return switch (op) {
            case CAST -> cast(from, to, a);
            case ZERO_EXTEND -> unsigned(from, a);
            case BITS -> a;
            case BYTE -> (byte) a;
            case SHORT -> (short) a;
            case FROM_HALF -> Float.floatToRawIntBits(Float.float16ToFloat((short) a));
            case TO_HALF -> Float.floatToFloat16(Float.intBitsToFloat((int) a));
            case TO_BFLOAT -> BFloat16.of(Float.intBitsToFloat((int) a)).bits();
        };
    }

    private static long cast(Type from, Type to, long a) {
        if (from.isFloat()) {
            double x = real(from, a);
            return to.isFloat() ? bitsOf(to, x) : to.isWide() ? (long) x : (int) x;
        }
        if (to == Type.F32) return Float.floatToRawIntBits((float) a);
        return to == Type.F64 ? Double.doubleToRawLongBits((double) a) : a;
    }

    private static long fma(Type type, long a, long b, long c) {
        if (type == Type.F64) return bitsOf(type, Math.fma(real(type, a), real(type, b), real(type, c)));
        return bitsOf(type, Math.fma((float) real(type, a), (float) real(type, b), (float) real(type, c)));
    }
}
