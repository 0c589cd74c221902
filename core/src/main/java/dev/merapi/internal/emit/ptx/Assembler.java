package dev.merapi.internal.emit.ptx;

import dev.merapi.internal.ir.Type;
import dev.merapi.internal.ir.Value;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;

/** Collects one procedure's instructions and hands out its registers, which are typed by their width alone. */
final class Assembler {
    private final Map<Value, String> registers = new HashMap<>();
    private final Map<Value, Map<Integer, String>> parts = new HashMap<>();
    private final StringBuilder pending = new StringBuilder();
    private final DoublePool doubles;
    private int predicates;
    private int words;
    private int doubleWords;
    private int labels;

    Assembler(DoublePool doubles) {
        this.doubles = doubles;
    }

    /** Whether an instruction so far has named the value's register. */
    boolean isUsed(Value value) {
        return registers.containsKey(value) || parts.containsKey(value);
    }

    /** A value as an operand: an immediate where it can be one. It may write an instruction that loads it. */
    String operand(Value value) {
        String place = value.isConstant() && value.type() == Type.F64 ? doubles.placeOf(value.bits()) : null;
        if (place != null) return compute(Type.F64, "ld.const.f64", place);
        return value.isConstant() && value.type() != Type.BOOL
                ? immediate(value.type(), value.bits())
                : register(value);
    }

    String register(Value value) {
        return registers.computeIfAbsent(value, v -> temporary(v.type()));
    }

    /** The register of one lane of a vector, or of one of several results. */
    String part(Value whole, int index, Type type) {
        return parts.computeIfAbsent(whole, _ -> new HashMap<>()).computeIfAbsent(index, _ -> temporary(type));
    }

    /** Puts two values in one register, before either is named. Their lives must not overlap. */
    void share(Value value, Value other) {
        registers.put(value, register(other));
    }

    /** The same for a part and the value that takes it. */
    void share(Value whole, int index, Value other) {
        parts.computeIfAbsent(whole, _ -> new HashMap<>()).put(index, register(other));
    }

    String temporary(Type type) {
        return type == Type.BOOL ? "%p" + predicates++ : type.isWide() ? "%d" + doubleWords++ : "%r" + words++;
    }

    String newLabel() {
        return "$L" + labels++;
    }

    static String immediate(Type type, long bits) {
        return switch (type) {
            case F32 -> "0f" + HexFormat.of().toHexDigits((int) bits);
            case F64 -> "0d" + HexFormat.of().toHexDigits(bits);
            default -> bits == Long.MIN_VALUE ? "0x8000000000000000" : Long.toString(bits);
        };
    }

    /** The type suffix for arithmetic, which is signed for integers. */
    static String signed(Type type) {
        return suffix(type.isFloat() ? ".f" : ".s", type);
    }

    static String unsigned(Type type) {
        return suffix(".u", type);
    }

    static String untyped(Type type) {
        return suffix(".b", type);
    }

    private static String suffix(String kind, Type type) {
        return type == Type.BOOL ? ".pred" : kind + (type.isWide() ? "64" : "32");
    }

    void op(String opcode, String... operands) {
        if (opcode.startsWith("mov.") && operands[0].equals(operands[1])) return;
        pending.append('\t').append(opcode);
        for (int i = 0; i < operands.length; i++)
            pending.append(i == 0 ? " " : ", ").append(operands[i]);
        pending.append(";\n");
    }

    /** Writes an instruction whose result goes to a new register, and gives that. */
    String compute(Type type, String opcode, String... operands) {
        String result = temporary(type);
        op(opcode, result, String.join(", ", operands));
        return result;
    }

    void label(String label) {
        line(label + ":");
    }

    void line(String text) {
        pending.append(text).append('\n');
    }

    /** The text since the last call. */
    String take() {
        String text = pending.toString();
        pending.setLength(0);
        return text;
    }

    String declarations() {
        return "\t.reg .pred %p<" + (predicates + 1) + ">;\n\t.reg .b32 %r<" + (words + 1) + ">;\n\t.reg .b64 %d<"
                + (doubleWords + 1) + ">;\n";
    }
}
