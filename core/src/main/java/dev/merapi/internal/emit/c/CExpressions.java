package dev.merapi.internal.emit.c;

import dev.merapi.internal.artifact.Target.Feature;
import dev.merapi.internal.emit.Hazards;
import dev.merapi.internal.ir.Op;
import dev.merapi.internal.ir.Procedure;
import dev.merapi.internal.ir.Type;
import dev.merapi.internal.ir.Value;
import dev.merapi.internal.kernel.Scalar;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;

/** Spells values and the arithmetic on them. Integers are held unsigned, and cast where their sign matters. */
final class CExpressions {
    private final Dialect dialect;
    private final Map<Value, String> variables = new LinkedHashMap<>();
    private int hidden;

    CExpressions(Dialect dialect) {
        this.dialect = dialect;
    }

    static String type(Type type) {
        return switch (type) {
            case VOID -> "void";
            case BOOL -> "bool";
            case I32 -> "u32";
            case I64 -> "u64";
            case F32 -> "float";
            case F64 -> "double";
            default -> throw new IllegalArgumentException("a value of type " + type + " was not split");
        };
    }

    /** The type that holds what a load gives. A vector is the words that it takes in memory. */
    static String loaded(Scalar scalar, Type type) {
        return type.isVector() ? "words" + scalar.bytes() * type.lanes() / Integer.BYTES : type(type);
    }

    /** The suffix of the prelude's names for a type's width. */
    static int width(Type type) {
        return type.isWide() ? 64 : 32;
    }

    /** A value's variable, or a constant's exact literal. It needs no parentheses around it. */
    String name(Value value) {
        if (!value.isConstant()) return variables.computeIfAbsent(value, _ -> "v" + variables.size());
        Type type = value.type();
        if (type == Type.BOOL) return value.bits() != 0 ? "true" : "false";
        String bits = type.isWide()
                ? "((u64) 0x" + Long.toHexString(value.bits()) + "ul)"
                : "0x" + Integer.toHexString((int) value.bits()) + "u";
        return fromBits(type, bits);
    }

    /** Declares all variables so far. C++ forbids a jump past an initialiser, so they come first and have none. */
    String declarations(CSymbols symbols) {
        StringBuilder text = new StringBuilder();
        variables.forEach((value, name) -> {
            String type = value.op() instanceof Op.Call(Procedure callee)
                    ? CCalls.resultType(callee, symbols)
                    : value.op() instanceof Op.Load load ? loaded(load.scalar(), value.type()) : type(value.type());
            text.append("    " + type + " " + name + ";\n");
        });
        return text.toString();
    }

    /** A statement that keeps ptxas from looking at how an integer was computed. */
    String hide(Value value) {
        return call("HIDE_" + width(value.type()), name(value), Integer.toString(hidden++ % Hazards.ZEROS)) + ";";
    }

    static String call(String function, String... arguments) {
        return function + "(" + String.join(", ", arguments) + ")";
    }

    static String fromBits(Type type, String bits) {
        return type.isFloat() ? call("FROM_BITS_" + width(type), bits) : bits;
    }

    static String toBits(Type type, String number) {
        return type.isFloat() ? call("TO_BITS_" + width(type), number) : number;
    }

    static String signed(Type type, String number) {
        return type == Type.I32 || type == Type.I64 ? "(i" + width(type) + ") " + number : number;
    }

    /** A float quotient or root that is computed in double and then rounded is the correctly rounded one. */
    private String exact(Value operation, String operand) {
        return Needs.isFloatDivideOrSqrt(operation) && !dialect.has(Feature.ROUNDED_DIVIDE_SQRT)
                ? "(double) " + operand
                : operand;
    }

    String unary(Op.Unary op, Value value) {
        Type type = value.operand(0).type();
        String a = name(value.operand(0));
        return switch (op) {
            case NEGATE -> "-" + a;
            case NOT -> (type == Type.BOOL ? "!" : "~") + a;
            case ABS -> type.isFloat() ? call("fabs", a) : signed(type, a) + " < 0 ? -" + a + " : " + a;
            case SQRT -> call("sqrt", exact(value, a));
            case FLOOR -> call("floor", a);
            case CEIL -> call("ceil", a);
            case RINT -> call("rint", a);
            case TRUNCATE -> call("trunc", a);
            case BIT_COUNT, LEADING_ZEROS -> call(op + "_" + width(type), a);
            case TRAILING_ZEROS, REVERSE_BITS -> call(helper(op, width(type)), a);
        };
    }

    private static String helper(Enum<?> op, Object suffix) {
        return op.name().toLowerCase(Locale.ROOT) + "_" + suffix;
    }

    String binary(Op.Binary op, Value value) {
        return binary(op, value.type(), exact(value, name(value.operand(0))), name(value.operand(1)));
    }

    static String binary(Op.Binary op, Type type, String a, String b) {
        int width = width(type);
        return switch (op) {
            case ADD -> a + " + " + b;
            case SUBTRACT -> a + " - " + b;
            case MULTIPLY -> a + " * " + b;
            case DIVIDE, REMAINDER, UNSIGNED_DIVIDE, UNSIGNED_REMAINDER ->
                type.isFloat() ? a + " / " + b : call(helper(op, width), a, b);
            case MULTIPLY_HIGH ->
                type.isWide() ? call(op + "_64", a, b) : "(u64) ((i64) (i32) " + a + " * (i32) " + b + ") >> 32";
            case UNSIGNED_MULTIPLY_HIGH -> type.isWide() ? call(op + "_64", a, b) : "(u64) " + a + " * " + b + " >> 32";
            case MIN, MAX ->
                type.isFloat()
                        ? call(helper(op, type(type)), a, b)
                        : signed(type, a) + (op == Op.Binary.MIN ? " < " : " > ") + signed(type, b) + " ? " + a + " : "
                                + b;
            case AND -> a + " & " + b;
            case OR -> a + " | " + b;
            case XOR -> a + " ^ " + b;
            case SHIFT_LEFT -> a + " << (" + b + " & " + (width - 1) + ")";
            case SHIFT_RIGHT -> signed(type, a) + " >> (" + b + " & " + (width - 1) + ")";
            case UNSIGNED_SHIFT_RIGHT -> a + " >> (" + b + " & " + (width - 1) + ")";
        };
    }

    String compare(Op.Compare op, Value value) {
        Type type = value.operand(0).type();
        String a = name(value.operand(0));
        String b = name(value.operand(1));
        return switch (op) {
            case EQUAL -> a + " == " + b;
            case NOT_EQUAL -> a + " != " + b;
            case LESS -> signed(type, a) + " < " + signed(type, b);
            case LESS_OR_EQUAL -> signed(type, a) + " <= " + signed(type, b);
            case UNSIGNED_LESS -> a + " < " + b;
            case UNSIGNED_LESS_OR_EQUAL -> a + " <= " + b;
        };
    }

    String convert(Op.Convert op, Value value) {
        Type from = value.operand(0).type();
        Type to = value.type();
        String a = name(value.operand(0));
        return switch (op) {
            case CAST ->
                from.isFloat() && !to.isFloat()
                        ? call(type(from) + "_to_" + width(to), a)
                        : "(" + type(to) + ") " + signed(from, a);
            case ZERO_EXTEND -> "(u64) " + a;
            case BITS -> fromBits(to, toBits(from, a));
            case BYTE -> "(i32) (i8) " + a;
            case SHORT -> "(i32) (i16) " + a;
            case FROM_HALF -> call("from_half", a);
            case TO_HALF -> call("to_half", a);
            case TO_BFLOAT -> throw new IllegalArgumentException("cannot emit " + op);
        };
    }
}
