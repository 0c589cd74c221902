package dev.merapi.internal.emit.c;

import static dev.merapi.internal.emit.c.CExpressions.call;
import static dev.merapi.internal.emit.c.CExpressions.width;

import dev.merapi.internal.ir.Op;
import dev.merapi.internal.ir.Type;
import dev.merapi.internal.ir.Value;
import dev.merapi.internal.kernel.AtomicKind;
import dev.merapi.internal.kernel.Scalar;
import dev.merapi.internal.kernel.Space;

/** Spells accesses to memory. A global address is the pointer's own bits; any other is an offset into one array. */
final class CAccesses {
    private final CExpressions expressions;

    CAccesses(CExpressions expressions) {
        this.expressions = expressions;
    }

    private String address(Space space, Value access) {
        String address = expressions.name(access.operand(0));
        return space == Space.GLOBAL ? address : "((IN_" + space + " u8 *) " + array(space) + " + " + address + ")";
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
        String type = switch (scalar) {
            case BOOLEAN -> "u8";
            case BYTE -> "i8";
            case SHORT -> "i16";
            case CHAR -> "u16";
            case INT, LONG, FLOAT, DOUBLE -> CExpressions.type(Type.of(scalar));
        };
        return "*(IN_" + space + " any_" + type + " *) " + address(space, access);
    }

    /** The place of a relaxed atomic load or store. Both vendors' volatile accesses go past incoherent caches. */
    String atomicPlace(Space space, Type type, Value access) {
        return "*(volatile IN_" + space + " any_u" + width(type) + " *) " + address(space, access);
    }

    private String atomicPointer(Space space, String type, Value access) {
        return "(ATOMIC_POINTER(IN_" + space + ", " + type + ")) " + address(space, access);
    }

    String compareAndExchange(Space space, Value access, String expected, String replacement) {
        int width = width(access.type());
        return call("COMPARE_AND_EXCHANGE_" + width, atomicPointer(space, "u" + width, access), expected, replacement);
    }

    /** A statement that updates memory and assigns the old value. */
    String update(Space space, AtomicKind kind, Value access) {
        Type type = access.type();
        boolean everywhere =
                type == Type.I32 || (type == Type.I64 && (kind == AtomicKind.ADD || kind == AtomicKind.EXCHANGE));
        if (!everywhere) return loop(space, kind, access);
        boolean signed = kind == AtomicKind.MIN || kind == AtomicKind.MAX;
        String operand = expressions.name(access.operand(1));
        String pointer = atomicPointer(space, (signed ? "i" : "u") + width(type), access);
        return expressions.name(access) + " = "
                + call(
                        "ATOMIC_" + kind + "_" + width(type),
                        pointer,
                        signed ? CExpressions.signed(type, operand) : operand)
                + ";";
    }

    /** Floats come here even where the hardware adds them, since it may flush subnormals. */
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
        return "{ u" + width(type) + " old, seen = " + atomicPlace(space, type, access) + "; do { old = seen; seen = "
                + compareAndExchange(space, access, "old", CExpressions.toBits(type, combined))
                + "; } while (seen != old); "
                + expressions.name(access) + " = " + old + "; }";
    }
}
