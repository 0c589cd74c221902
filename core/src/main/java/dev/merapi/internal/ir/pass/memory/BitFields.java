package dev.merapi.internal.ir.pass.memory;

import dev.merapi.internal.ir.Builder;
import dev.merapi.internal.ir.Op;
import dev.merapi.internal.ir.Type;
import dev.merapi.internal.ir.Value;
import dev.merapi.internal.kernel.Scalar;

/** Builds the arithmetic that reads and writes a scalar within a register, as a load or a store would within memory. */
final class BitFields {
    private BitFields() {}

    /** What a load of the scalar gives, {@code shift} bits into {@code whole}. */
    static Value extract(Builder out, Value whole, int shift, Scalar scalar) {
        Type type = Type.of(scalar);
        Value bits = reinterpret(out, whole, integer(whole.type()));
        if (shift > 0) bits = out.binary(Op.Binary.UNSIGNED_SHIFT_RIGHT, bits, out.i32(shift));
        bits = out.cast(integer(type), bits);
        return switch (scalar) {
            case BYTE -> out.convert(Op.Convert.BYTE, type, bits);
            case SHORT -> out.convert(Op.Convert.SHORT, type, bits);
            case BOOLEAN, CHAR -> out.binary(Op.Binary.AND, bits, out.constant(type, ones(scalar)));
            case INT, LONG, FLOAT, DOUBLE -> reinterpret(out, bits, type);
        };
    }

    /** An integer that has the scalar's bits from {@code shift} on, and zeros elsewhere. */
    static Value place(Builder out, Value part, Scalar scalar, Type integer, int shift) {
        Value bits = reinterpret(out, part, integer(part.type()));
        if (scalar.bytes() < Integer.BYTES)
            bits = out.binary(Op.Binary.AND, bits, out.constant(Type.I32, ones(scalar)));
        if (bits.type() != integer) bits = out.convert(Op.Convert.ZERO_EXTEND, integer, bits);
        return shift == 0 ? bits : out.binary(Op.Binary.SHIFT_LEFT, bits, out.i32(shift));
    }

    /** What {@code whole} holds after a store of a narrower scalar, {@code shift} bits into it. */
    static Value insert(Builder out, Value whole, int shift, Scalar scalar, Value part) {
        Type integer = integer(whole.type());
        Value field = place(out, part, scalar, integer, shift);
        Value rest = out.binary(
                Op.Binary.AND, reinterpret(out, whole, integer), out.constant(integer, ~(ones(scalar) << shift)));
        return reinterpret(out, out.binary(Op.Binary.OR, rest, field), whole.type());
    }

    /** The same bits as a type of the same width. */
    static Value reinterpret(Builder out, Value value, Type type) {
        return value.type() == type ? value : out.convert(Op.Convert.BITS, type, value);
    }

    private static long ones(Scalar scalar) {
        return -1L >>> (Long.SIZE - Byte.SIZE * scalar.bytes());
    }

    private static Type integer(Type type) {
        return type.isWide() ? Type.I64 : Type.I32;
    }
}
