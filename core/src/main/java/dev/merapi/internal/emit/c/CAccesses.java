package dev.merapi.internal.emit.c;

import static dev.merapi.internal.emit.c.CExpressions.call;
import static dev.merapi.internal.emit.c.CExpressions.width;

import dev.merapi.internal.artifact.Target;
import dev.merapi.internal.emit.HostAtomics;
import dev.merapi.internal.ir.Op;
import dev.merapi.internal.ir.Type;
import dev.merapi.internal.ir.Value;
import dev.merapi.internal.kernel.AtomicKind;
import dev.merapi.internal.kernel.Scalar;
import dev.merapi.internal.kernel.Space;
import java.util.ArrayList;
import java.util.List;

/** Spells accesses to memory. A global address is the pointer's own bits; any other is an offset into one array. */
final class CAccesses {
    private final CExpressions expressions;

    private final Target target;

    CAccesses(CExpressions expressions, Target target) {
        this.target = target;
        this.expressions = expressions;
    }

    private String address(Space space, Value access) {
        String address = expressions.name(access.operand(0));
        return space == Space.GLOBAL
                ? call("GLOBAL_ADDRESS", address)
                : "((IN_" + space + " u8 *) " + array(space) + " + " + address + ")";
    }

    static String array(Space space) {
        return switch (space) {
            case SHARED -> "shared_memory";
            case PRIVATE -> "locals";
            case CONSTANT -> "tables";
            case GLOBAL -> throw new IllegalArgumentException("global memory is no array");
        };
    }

    /** The place that a load or a store names. */
    String place(Space space, Scalar scalar, Value access) {
        String type =
                access.accessed().isVector() ? CExpressions.loaded(scalar, access.accessed()) : "any_" + stored(scalar);
        return "*(IN_" + space + " " + type + " *) " + address(space, access);
    }

    private static String stored(Scalar scalar) {
        return switch (scalar) {
            case BOOLEAN -> "u8";
            case BYTE -> "i8";
            case SHORT -> "i16";
            case CHAR -> "u16";
            case INT, LONG, FLOAT, DOUBLE -> CExpressions.type(Type.of(scalar));
        };
    }

    private static String word(String words, int count, int index) {
        return count == 1 ? words : words + "." + "xyzw".charAt(index);
    }

    /** A lane of a packing, or of what a wide load has given. It needs no parentheses around it. */
    String lane(Value vector, int lane) {
        if (!(vector.op() instanceof Op.Load(Space _, Scalar scalar))) return expressions.name(vector.operand(lane));
        int count = scalar.bytes() * vector.type().lanes() / Integer.BYTES;
        int offset = lane * scalar.bytes();
        String words = expressions.name(vector);
        String word = word(words, count, offset / Integer.BYTES);
        if (scalar.bytes() < Integer.BYTES)
            return "((u32) (" + stored(scalar) + ") (" + word + " >> " + offset % Integer.BYTES * Byte.SIZE + "))";
        if (scalar.bytes() > Integer.BYTES)
            word = "((u64) " + word(words, count, 2 * lane + 1) + " << 32 | " + word + ")";
        return CExpressions.fromBits(Type.of(scalar), word);
    }

    String storeWide(Op.Store store, Value access) {
        Scalar scalar = store.scalar();
        Value vector = access.operand(1);
        int count = scalar.bytes() * vector.type().lanes() / Integer.BYTES;
        StringBuilder text = new StringBuilder("{ " + CExpressions.loaded(scalar, access.accessed()) + " wide; ");
        for (int word = 0; word < count; word++) {
            List<String> parts = new ArrayList<>();
            for (int at = 0; at < Integer.BYTES; at += scalar.bytes()) {
                String bits = CExpressions.toBits(
                        vector.type().lane(), lane(vector, (word * Integer.BYTES + at) / scalar.bytes()));
                if (scalar.bytes() < Integer.BYTES)
                    bits = "(u32) (u" + scalar.bytes() * Byte.SIZE + ") " + bits + " << " + at * Byte.SIZE;
                else if (scalar.bytes() > Integer.BYTES)
                    bits = "(u32) (" + bits + " >> " + word % 2 * Integer.SIZE + ")";
                parts.add(bits);
            }
            text.append(word("wide", count, word) + " = " + String.join(" | ", parts) + "; ");
        }
        String place = place(store.space(), scalar, access);
        return text + (store.space() == Space.GLOBAL ? call("STORE_WIDE", place, "wide") : place + " = wide") + "; }";
    }

    private boolean hasSystemScope(Space space, Value access) {
        return HostAtomics.needsSystemScope(target, space, access);
    }

    /** The arguments that a relaxed load or store begins with. */
    private String scoped(Space space, Value access) {
        String scope = space == Space.SHARED ? "BLOCK" : hasSystemScope(space, access) ? "SYSTEM" : "DEVICE";
        return "IN_" + space + ", " + scope + ", " + address(space, access);
    }

    String atomicLoad(Space space, Value access) {
        return call("ATOMIC_LOAD_" + width(access.type()), scoped(space, access));
    }

    String atomicStore(Space space, Value access) {
        Value stored = access.operand(1);
        return call("ATOMIC_STORE_" + width(stored.type()), scoped(space, access), expressions.name(stored)) + ";";
    }

    private String atomicPointer(Space space, String type, Value access) {
        return "(ATOMIC_POINTER(IN_" + space + ", " + type + ")) " + address(space, access);
    }

    String compareAndExchange(Space space, Value access, String expected, String replacement) {
        int width = width(access.type());
        return call(
                (hasSystemScope(space, access) ? "SYSTEM_" : "") + "COMPARE_AND_EXCHANGE_" + width,
                atomicPointer(space, "u" + width, access),
                expected,
                replacement);
    }

    /** A statement that updates memory and assigns the old value. */
    String update(Space space, AtomicKind kind, Value access) {
        Type type = access.type();
        boolean crossesBus = kind == AtomicKind.ADD || kind == AtomicKind.EXCHANGE;
        boolean dropped = target.has(Target.Hazard.DROPPED_ATOMICS) && HostAtomics.mayReachHost(space, access);
        if (!type.isInteger() || !(crossesBus || (type == Type.I32 && !dropped))) return loop(space, kind, access);
        boolean signed = kind == AtomicKind.MIN || kind == AtomicKind.MAX;
        String operand = expressions.name(access.operand(1));
        String number = (signed ? "i" : "u") + width(type);
        String pointer = atomicPointer(space, number, access);
        String given = signed ? CExpressions.signed(type, operand) : operand;
        String update = hasSystemScope(space, access)
                ? call("SYSTEM_ATOMIC_" + width(type), kind.name(), number, pointer, given)
                : call("ATOMIC_" + kind + "_" + width(type), pointer, given);
        return expressions.name(access) + " = " + update + ";";
    }

    /** Floats come here even where the hardware adds them, since it may flush subnormals. An update that changes nothing writes nothing. */
    private String loop(Space space, AtomicKind kind, Value access) {
        Type type = access.type();
        String old = CExpressions.fromBits(type, "old");
        String operand = expressions.name(access.operand(1));
        String combined = switch (kind) {
            case ADD, MIN, MAX, AND, OR, XOR -> CExpressions.binary(Op.Binary.valueOf(kind.name()), type, old, operand);
            case UNSIGNED_MIN -> call("min", old, operand);
            case UNSIGNED_MAX -> call("max", old, operand);
            case EXCHANGE -> operand;
        };
        return "{ u" + width(type) + " old, next, seen = " + atomicLoad(space, access) + "; do { old = seen; next = "
                + CExpressions.toBits(type, combined) + "; if (next != old) seen = "
                + compareAndExchange(space, access, "old", "next")
                + "; } while (seen != old); "
                + expressions.name(access) + " = " + old + "; }";
    }
}
