package dev.merapi.internal.spirv.value;

import dev.merapi.internal.ir.Op;
import dev.merapi.internal.ir.Type;
import dev.merapi.internal.ir.Value;
import dev.merapi.internal.spirv.module.DataType;
import java.util.List;

/** Moves scalars between the form that {@link DataType} describes and those that arithmetic needs. */
public final class Numbers {
    private Numbers() {}

    /** The scalar that the low bits of an I32 or I64 make. For an integer, this is wrapping. */
    public static Value fromBits(Code code, DataType type, Value bits) {
        Value sized = code.cast(type.bits() == 64 ? Type.I64 : Type.I32, bits);
        if (type.irType() == Type.BOOL) return code.not(code.equal(code.and(sized, 0xFF), 0));
        if (type.irType().isFloat()) return code.convert(Op.Convert.BITS, type.irType(), sized);
        if (type.bits() >= 32) return sized;
        return code.convert(type.bits() == 8 ? Op.Convert.BYTE : Op.Convert.SHORT, Type.I32, sized);
    }

    /** A value's bits as an I32 or I64. */
    public static Value toBits(Code code, Value value) {
        if (value.type() == Type.BOOL) return code.select(value, code.i32(1), code.i32(0));
        return value.type().isFloat()
                ? code.convert(Op.Convert.BITS, value.type().isWide() ? Type.I64 : Type.I32, value)
                : value;
    }

    /** An integer, with zeros in place of the sign that extends a narrow one. */
    public static Value unsigned(Code code, DataType type, Value value) {
        return type.bits() < 32 ? code.and(value, (1L << type.bits()) - 1) : value;
    }

    public static Value toLong(Code code, DataType type, Value value, boolean signed) {
        return signed ? code.cast(Type.I64, value) : code.zeroExtend(unsigned(code, type, value));
    }

    public static long smallest(DataType type, boolean signed) {
        return signed ? -1L << (type.bits() - 1) : 0;
    }

    public static long largest(DataType type, boolean signed) {
        return -1L >>> (64 - type.bits() + (signed ? 1 : 0));
    }

    /** Works on sign-extended narrow integers too, whose unsigned order is that of their low bits. */
    public static Value min(Code code, Value a, Value b, boolean signed) {
        return signed ? code.binary(Op.Binary.MIN, a, b) : code.select(code.below(a, b), a, b);
    }

    public static Value max(Code code, Value a, Value b, boolean signed) {
        return signed ? code.binary(Op.Binary.MAX, a, b) : code.select(code.below(a, b), b, a);
    }

    /** The integer of a type that is nearest to an I64. */
    public static Value saturate(Code code, Value wide, boolean fromSigned, DataType type, boolean toSigned) {
        Value value = fromSigned ? max(code, wide, code.i64(smallest(type, toSigned)), true) : wide;
        return fromBits(code, type, min(code, value, code.i64(largest(type, toSigned)), fromSigned && toSigned));
    }

    /** The upper half of the double-width product. */
    public static Value multiplyHigh(Code code, DataType type, Value a, Value b, boolean signed) {
        if (type.bits() >= 32)
            return code.binary(signed ? Op.Binary.MULTIPLY_HIGH : Op.Binary.UNSIGNED_MULTIPLY_HIGH, a, b);
        Value product = signed ? code.multiply(a, b) : code.multiply(unsigned(code, type, a), unsigned(code, type, b));
        return fromBits(code, type, code.shiftRight(product, type.bits()));
    }

    /** A float of any width as an F32 or F64. */
    public static Value widen(Code code, DataType type, Value value) {
        return type.bits() == 16 ? code.convert(Op.Convert.FROM_HALF, Type.F32, value) : value;
    }

    /** The float of a type that is nearest to an F32 or F64. */
    public static Value narrow(Code code, DataType type, Value real) {
        return Rounding.NEAREST.narrow(code, real, type.bits());
    }

    /** One of several values by an I32 index; the last if the index is out of range. */
    public static Value pick(Code code, List<Value> values, Value index) {
        Value picked = values.getLast();
        for (int i = values.size() - 2; i >= 0; i--) picked = code.select(code.equal(index, i), values.get(i), picked);
        return picked;
    }
}
