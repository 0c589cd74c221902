package dev.merapi.internal.emit.ptx;

import dev.merapi.internal.emit.ptx.AccessPlan.Member;
import dev.merapi.internal.emit.ptx.AccessPlan.Place;
import dev.merapi.internal.emit.ptx.AccessPlan.Vector;
import dev.merapi.internal.ir.Op;
import dev.merapi.internal.ir.Type;
import dev.merapi.internal.ir.Value;
import dev.merapi.internal.kernel.Scalar;
import dev.merapi.internal.kernel.Space;
import java.util.Arrays;

/** Prints plain loads and stores as an {@link AccessPlan} says. A vector moves as 32-bit words, whatever they hold. */
final class PtxAccesses {
    private final Assembler out;
    private final AccessPlan plan;

    PtxAccesses(Assembler out, AccessPlan plan) {
        this.out = out;
        this.plan = plan;
    }

    /** The address operand of an access, moved by {@code shift} bytes. */
    String address(Space space, Value access, int shift) {
        Place place = plan.place(access);
        String base = out.register(place.base());
        if (space == Space.CONSTANT) {
            base = out.compute(
                    Type.I64,
                    "add.s64",
                    out.compute(Type.I64, "mov.u64", PtxSymbols.TABLES),
                    out.compute(Type.I64, "cvt.s64.s32", base));
        }
        long offset = place.offset() + shift;
        return "[" + base + (offset == 0 ? "" : "+" + offset) + "]";
    }

    static String suffix(Space space) {
        return switch (space) {
            case GLOBAL -> ".global";
            case SHARED -> ".shared";
            case PRIVATE -> ".local";
            case CONSTANT -> ".global.nc";
        };
    }

    private static String suffix(Scalar scalar) {
        return switch (scalar) {
            case BOOLEAN -> ".u8";
            case BYTE -> ".s8";
            case SHORT -> ".s16";
            case CHAR -> ".u16";
            case INT, LONG, FLOAT, DOUBLE -> Assembler.signed(Type.of(scalar));
        };
    }

    private static String suffix(Vector vector) {
        return vector.bytes() == 4 ? ".b32" : ".v" + vector.bytes() / 4 + ".b32";
    }

    private static String list(String... words) {
        return words.length == 1 ? words[0] : "{" + String.join(", ", words) + "}";
    }

    void load(Value value) {
        Op.Load load = (Op.Load) value.op();
        String opcode = "ld" + suffix(load.space());
        Vector vector = plan.vector(value);
        if (vector == null) {
            out.op(opcode + suffix(load.scalar()), out.register(value), address(load.space(), value, 0));
        } else if (vector.leader().access().equals(value)) {
            String[] words = new String[vector.bytes() / 4];
            Arrays.setAll(words, _ -> out.temporary(Type.I32));
            out.op(
                    opcode + suffix(vector),
                    list(words),
                    address(load.space(), value, -vector.leader().offset()));
            for (Member member : vector.members()) unpack(member, words);
        }
    }

    private void unpack(Member member, String[] words) {
        String result = out.register(member.access());
        int word = member.offset() / 4;
        Scalar scalar = member.scalar();
        switch (scalar.bytes()) {
            case 8 -> out.op("mov.b64", result, list(words[word], words[word + 1]));
            case 4 -> out.op("mov.b32", result, words[word]);
            default ->
                out.op(
                        scalar == Scalar.BYTE || scalar == Scalar.SHORT ? "bfe.s32" : "bfe.u32",
                        result,
                        words[word],
                        bitField(member));
        }
    }

    /** The first bit and the length of a narrow member within its word. */
    private static String bitField(Member member) {
        return member.offset() % 4 * 8 + ", " + member.scalar().bytes() * 8;
    }

    void store(Value value) {
        Op.Store store = (Op.Store) value.op();
        String opcode = "st" + suffix(store.space());
        Vector vector = plan.vector(value);
        if (vector == null) {
            out.op(opcode + suffix(store.scalar()), address(store.space(), value, 0), out.register(value.operand(1)));
        } else if (vector.leader().access().equals(value)) {
            String[] words = new String[vector.bytes() / 4];
            for (Member member : vector.members()) pack(member, words);
            out.op(
                    opcode + suffix(vector),
                    address(store.space(), value, -vector.leader().offset()),
                    list(words));
        }
    }

    /** Members come in the order of their offsets, with no gaps. */
    private void pack(Member member, String[] words) {
        String stored = out.register(member.access().operand(1));
        int word = member.offset() / 4;
        if (member.scalar().bytes() == 8) {
            words[word] = out.temporary(Type.I32);
            words[word + 1] = out.temporary(Type.I32);
            out.op("mov.b64", list(words[word], words[word + 1]), stored);
        } else {
            words[word] = member.offset() % 4 == 0
                    ? stored
                    : out.compute(Type.I32, "bfi.b32", stored, words[word], bitField(member));
        }
    }
}
