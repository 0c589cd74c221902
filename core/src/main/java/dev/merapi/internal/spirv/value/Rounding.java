package dev.merapi.internal.spirv.value;

import dev.merapi.internal.ir.Op;
import dev.merapi.internal.ir.Type;
import dev.merapi.internal.ir.Value;
import dev.merapi.internal.spirv.module.Instruction;

/**
 * The rounding modes, in the specification's order. The IR rounds only to nearest, so a directed conversion takes that
 * result, compares it with the exact value, and steps to its neighbour if it lies on the wrong side.
 */
public enum Rounding {
    NEAREST(Op.Unary.RINT),
    TOWARDS_ZERO(Op.Unary.TRUNCATE),
    UP(Op.Unary.CEIL),
    DOWN(Op.Unary.FLOOR);

    public final Op.Unary toInteger;

    Rounding(Op.Unary toInteger) {
        this.toInteger = toInteger;
    }

    public static Rounding of(Instruction at, int number) {
        at.require(number >= 0 && number < values().length, "the rounding mode is unknown");
        return values()[number];
    }

    /** An F32 or F64 as a float of 16, 32 or 64 bits. */
    public Value narrow(Code code, Value x, int bits) {
        if (bits == 64 || (bits == 32 && x.type() == Type.F32)) return code.cast(bits == 64 ? Type.F64 : Type.F32, x);
        Value single = bits == 16 && x.type() == Type.F64 ? toOdd(code, x) : code.cast(Type.F32, x);
        Value nearest = bits == 16 ? code.convert(Op.Convert.TO_HALF, Type.I32, single) : single;
        if (this == NEAREST) return nearest;
        Value back = code.cast(x.type(), bits == 16 ? code.convert(Op.Convert.FROM_HALF, Type.F32, nearest) : nearest);
        return direct(code, nearest, code.less(x, back), code.less(back, x));
    }

    /** A float that keeps in its last bit whether anything was lost, so that rounding it again is as rounding once. */
    private static Value toOdd(Code code, Value x) {
        Value chopped = TOWARDS_ZERO.narrow(code, x, 32);
        Value lost = Numbers.toBits(code, code.not(code.equal(code.cast(Type.F64, chopped), x)));
        return code.convert(Op.Convert.BITS, Type.F32, code.or(Numbers.toBits(code, chopped), lost));
    }

    /** An I64, or a signed I32, as a float of 16, 32 or 64 bits. */
    public Value fromInteger(Code code, Value x, boolean signed, int bits) {
        // An integer that a float cannot hold is far beyond the largest half.
        if (bits == 16) return narrow(code, NEAREST.fromInteger(code, x, signed, 32), 16);
        Type type = bits == 64 ? Type.F64 : Type.F32;
        Value nearest = code.cast(type, x);
        if (!signed) {
            Value halved = code.cast(type, code.or(code.shiftRight(x, 1), code.and(x, 1)));
            nearest = code.select(code.isNegative(x), code.add(halved, halved), nearest);
        }
        if (this == NEAREST) return nearest;
        Value exact = code.cast(Type.I64, x);
        Value back = toLong(code, nearest, signed);
        Op.Compare less = signed ? Op.Compare.LESS : Op.Compare.UNSIGNED_LESS;
        Value beyond = code.equal(nearest, code.real(type, signed ? 0x1p63 : 0x1p64));
        return direct(code, nearest, code.or(beyond, code.compare(less, exact, back)), code.compare(less, back, exact));
    }

    /** Truncates and saturates; a NaN gives 0. */
    public static Value toLong(Code code, Value x, boolean signed) {
        Value plain = code.cast(Type.I64, x);
        if (signed) return plain;
        Value middle = code.real(x.type(), 0x1p63);
        Value upper = code.xor(code.cast(Type.I64, code.subtract(x, middle)), code.i64(Long.MIN_VALUE));
        return code.select(
                code.compare(Op.Compare.LESS_OR_EQUAL, middle, x), upper, Numbers.max(code, plain, code.i64(0), true));
    }

    /** The nearest float has the sign of the exact value, and the bits of its magnitude count its neighbours. */
    private Value direct(Code code, Value nearest, Value tooHigh, Value tooLow) {
        Value bits = Numbers.toBits(code, nearest);
        Value negative = code.isNegative(bits);
        Value wrong = this == UP ? tooLow : this == DOWN ? tooHigh : code.select(negative, tooLow, tooHigh);
        Value outwards = this == UP ? code.not(negative) : this == DOWN ? negative : code.bool(false);
        Value stepped = code.select(
                wrong, code.add(bits, code.select(outwards, code.like(bits, 1), code.like(bits, -1))), bits);
        return nearest.type().isFloat() ? code.convert(Op.Convert.BITS, nearest.type(), stepped) : stepped;
    }
}
