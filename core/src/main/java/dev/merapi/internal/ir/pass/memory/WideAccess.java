package dev.merapi.internal.ir.pass.memory;

import dev.merapi.internal.ir.Builder;
import dev.merapi.internal.ir.Op;
import dev.merapi.internal.ir.Type;
import dev.merapi.internal.ir.Value;
import dev.merapi.internal.ir.pass.simplify.Substitution;
import dev.merapi.internal.kernel.Scalar;
import dev.merapi.internal.kernel.Space;
import java.util.List;

/**
 * Loads or stores that become one, at the position of {@code leader}: the first load, or the last store. Members of one
 * type are its lanes. Mixed ones are bit fields, or pairs, of its ints. Two bytes are the bit fields of one char.
 */
record WideAccess(Space space, Member leader, int bytes, List<Member> members) {
    /** A load or a store at {@code offset} bytes from the start. */
    record Member(Value access, int offset, Scalar scalar) {}

    /** Appends the access, and notes what stands for each of the loads. */
    void emit(Builder out, Substitution loaded) {
        out.at(leader.access.location());
        Value address = out.offset(leader.access.operand(0), -leader.offset);
        Scalar unit = unit();
        Type type = Type.of(unit).times(bytes / unit.bytes());
        if (leader.access.type() == Type.VOID) {
            out.store(space, unit, address, out.pack(lanes(out, unit)));
            return;
        }
        Value whole = out.emit(new Op.Load(space, unit), type, address);
        for (Member member : members) loaded.replace(member.access, read(out, whole, unit, member));
    }

    private Scalar unit() {
        if (bytes == Short.BYTES) return Scalar.CHAR;
        for (Member member : members) {
            if (member.scalar != leader.scalar) return Scalar.INT;
        }
        return leader.scalar;
    }

    private static int shift(Member member) {
        return Byte.SIZE * (member.offset % Integer.BYTES);
    }

    private static Value read(Builder out, Value whole, Scalar unit, Member member) {
        int index = member.offset / unit.bytes();
        Value lane = out.extract(whole, index);
        if (member.scalar == unit) return lane;
        if (member.scalar.bytes() <= unit.bytes()) return BitFields.extract(out, lane, shift(member), member.scalar);
        Value low = BitFields.place(out, lane, unit, Type.I64, 0);
        Value high = BitFields.place(out, out.extract(whole, index + 1), unit, Type.I64, Integer.SIZE);
        return BitFields.reinterpret(out, out.binary(Op.Binary.OR, low, high), Type.of(member.scalar));
    }

    /** Stores come in the order of their offsets, with no gaps. */
    private Value[] lanes(Builder out, Scalar unit) {
        Value[] lanes = new Value[bytes / unit.bytes()];
        for (Member member : members) {
            Value stored = member.access.operand(1);
            int index = member.offset / unit.bytes();
            if (member.scalar == unit) {
                lanes[index] = stored;
            } else if (member.scalar.bytes() > unit.bytes()) {
                lanes[index] = BitFields.extract(out, stored, 0, unit);
                lanes[index + 1] = BitFields.extract(out, stored, Integer.SIZE, unit);
            } else {
                Value field = BitFields.place(out, stored, member.scalar, Type.I32, shift(member));
                lanes[index] = shift(member) == 0 ? field : out.binary(Op.Binary.OR, lanes[index], field);
            }
        }
        return lanes;
    }
}
