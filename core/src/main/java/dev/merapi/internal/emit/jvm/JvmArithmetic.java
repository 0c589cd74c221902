package dev.merapi.internal.emit.jvm;

import static java.lang.constant.ConstantDescs.*;

import dev.merapi.internal.ir.Folding;
import dev.merapi.internal.ir.Op;
import dev.merapi.internal.ir.Type;
import dev.merapi.internal.ir.Value;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.Label;
import java.lang.classfile.Opcode;
import java.lang.classfile.TypeKind;
import java.lang.classfile.instruction.OperatorInstruction;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.util.stream.Stream;

/** Writes pure operations whose operands are on the stack. A BOOL is an int that is 0 or 1. */
final class JvmArithmetic {
    static final ClassDesc SUPPORT = ClassDesc.of(Support.class.getName());

    private static final ClassDesc MATH = ClassDesc.of("java.lang.Math");

    private final CodeBuilder code;

    JvmArithmetic(CodeBuilder code) {
        this.code = code;
    }

    static TypeKind kindOf(Type type) {
        return switch (type) {
            case VOID -> TypeKind.VOID;
            case BOOL, I32 -> TypeKind.INT;
            case I64 -> TypeKind.LONG;
            case F32 -> TypeKind.FLOAT;
            case F64 -> TypeKind.DOUBLE;
            case TUPLE -> throw new IllegalArgumentException("no local holds several results");
            default -> TypeKind.REFERENCE;
        };
    }

    static ClassDesc classOf(Type type) {
        return kindOf(type).upperBound();
    }

    void constant(Type type, long bits) {
        // The constant pool has one entry for all NaNs, so it would lose a payload.
        if (type.isFloat() && Double.isNaN(Folding.real(type, bits))) {
            constant(type.isWide() ? Type.I64 : Type.I32, bits);
            reinterpret(type);
            return;
        }
        switch (type) {
            case I64 -> code.loadConstant(bits);
            case F32 -> code.loadConstant(Float.intBitsToFloat((int) bits));
            case F64 -> code.loadConstant(Double.longBitsToDouble(bits));
            default -> code.loadConstant((int) bits);
        }
    }

    /** From a value to a long with its bits. */
    void toWord(Type type) {
        if (type.isFloat()) reinterpret(type.isWide() ? Type.I64 : Type.I32);
        if (!type.isWide()) code.i2l();
    }

    void fromWord(Type type) {
        if (!type.isWide()) code.l2i();
        if (type.isFloat()) reinterpret(type);
    }

    /** The same bits as the other type of their width. */
    void reinterpret(Type to) {
        switch (to) {
            case F32 -> call(CD_Float, "intBitsToFloat", to, Type.I32);
            case F64 -> call(CD_Double, "longBitsToDouble", to, Type.I64);
            case I64 -> call(CD_Double, "doubleToRawLongBits", to, Type.F64);
            default -> call(CD_Float, "floatToRawIntBits", to, Type.F32);
        }
    }

    void apply(Value value) {
        Type type = value.type();
        Type from = value.operand(0).type();
        switch (value.op()) {
            case Op.Unary op -> unary(op, from);
            case Op.Binary op ->
                binary(
                        op,
                        type,
                        value.operand(1).isConstant() && value.operand(1).bits() != 0);
            case Op.Convert op -> convert(op, from, type);
            case Op.Fma _ -> call(MATH, "fma", type, type, type, type);
            default -> throw new IllegalArgumentException("not arithmetic: " + value.op());
        }
    }

    private void unary(Op.Unary op, Type type) {
        switch (op) {
            case NEGATE -> typed(type, "NEG");
            case NOT -> {
                constant(type, type == Type.BOOL ? 1 : -1);
                typed(type, "XOR");
            }
            case ABS -> call(MATH, "abs", type, type);
            case SQRT -> inDouble(type, MATH, "sqrt");
            case FLOOR -> inDouble(type, MATH, "floor");
            case CEIL -> inDouble(type, MATH, "ceil");
            case RINT -> inDouble(type, MATH, "rint");
            case TRUNCATE -> inDouble(type, SUPPORT, "truncate");
            case BIT_COUNT -> call(boxOf(type), "bitCount", Type.I32, type);
            case LEADING_ZEROS -> call(boxOf(type), "numberOfLeadingZeros", Type.I32, type);
            case TRAILING_ZEROS -> call(boxOf(type), "numberOfTrailingZeros", Type.I32, type);
            case REVERSE_BITS -> call(boxOf(type), "reverse", type, type);
        }
    }

    void binary(Op.Binary op, Type type, boolean divisorIsSafe) {
        boolean divides = op == Op.Binary.DIVIDE
                || op == Op.Binary.REMAINDER
                || op == Op.Binary.UNSIGNED_DIVIDE
                || op == Op.Binary.UNSIGNED_REMAINDER;
        if (divides && !type.isFloat() && !divisorIsSafe) replaceZero(type);
        switch (op) {
            case ADD -> typed(type, "ADD");
            case SUBTRACT -> typed(type, "SUB");
            case MULTIPLY -> typed(type, "MUL");
            case DIVIDE -> typed(type, "DIV");
            case REMAINDER -> typed(type, "REM");
            case AND, OR, XOR -> typed(type, op.name());
            case SHIFT_LEFT -> typed(type, "SHL");
            case SHIFT_RIGHT -> typed(type, "SHR");
            case UNSIGNED_SHIFT_RIGHT -> typed(type, "USHR");
            case UNSIGNED_DIVIDE -> call(boxOf(type), "divideUnsigned", type, type, type);
            case UNSIGNED_REMAINDER -> call(boxOf(type), "remainderUnsigned", type, type, type);
            case MULTIPLY_HIGH -> call(type.isWide() ? MATH : SUPPORT, "multiplyHigh", type, type, type);
            case UNSIGNED_MULTIPLY_HIGH ->
                call(type.isWide() ? MATH : SUPPORT, "unsignedMultiplyHigh", type, type, type);
            case MIN -> call(MATH, "min", type, type, type);
            case MAX -> call(MATH, "max", type, type, type);
        }
    }

    /** No operation of the IR traps, so a divisor of zero becomes one. */
    private void replaceZero(Type type) {
        Label safe = code.newLabel();
        if (type.isWide()) code.dup2().lconst_0().lcmp().ifne(safe).pop2().lconst_1();
        else code.dup().ifne(safe).pop().iconst_1();
        code.labelBinding(safe);
    }

    private void convert(Op.Convert op, Type from, Type to) {
        switch (op) {
            case CAST -> code.conversion(kindOf(from), kindOf(to));
            case ZERO_EXTEND -> code.i2l().loadConstant(0xFFFF_FFFFL).land();
            case BITS -> reinterpret(to);
            case BYTE -> code.i2b();
            case SHORT -> code.i2s();
            case FROM_HALF ->
                code.i2s().invokestatic(CD_Float, "float16ToFloat", MethodTypeDesc.of(CD_float, CD_short));
            case TO_HALF -> code.invokestatic(CD_Float, "floatToFloat16", MethodTypeDesc.of(CD_short, CD_float));
            case TO_BFLOAT -> throw new IllegalArgumentException("cannot emit " + op);
        }
    }

    /** Compares, and jumps if the result is {@code wanted}. */
    void jumpIf(Op.Compare op, Type type, boolean wanted, Label target) {
        String relation = switch (op) {
            case EQUAL -> wanted ? "EQ" : "NE";
            case NOT_EQUAL -> wanted ? "NE" : "EQ";
            case LESS, UNSIGNED_LESS -> wanted ? "LT" : "GE";
            case LESS_OR_EQUAL, UNSIGNED_LESS_OR_EQUAL -> wanted ? "LE" : "GT";
        };
        String prefix = "IF";
        if (type.isFloat()) typed(type, "CMPG");
        else if (type.isWide()) code.lcmp();
        else prefix = "IF_ICMP";
        code.branch(Opcode.valueOf(prefix + relation), target);
    }

    static boolean isUnsigned(Op.Compare op) {
        return op == Op.Compare.UNSIGNED_LESS || op == Op.Compare.UNSIGNED_LESS_OR_EQUAL;
    }

    /** Turns unsigned order into signed order, and back. HotSpot knows the idiom, and compares without it. */
    void flipSign(Type type) {
        constant(type, type.isWide() ? Long.MIN_VALUE : Integer.MIN_VALUE);
        typed(type, "ADD");
    }

    /** An instruction by its name without the type's letter. */
    private void typed(Type type, String name) {
        code.with(OperatorInstruction.of(Opcode.valueOf(kindOf(type).name().charAt(0) + name)));
    }

    private void inDouble(Type type, ClassDesc owner, String name) {
        if (type == Type.F32) code.f2d();
        call(owner, name, Type.F64, Type.F64);
        if (type == Type.F32) code.d2f();
    }

    private static ClassDesc boxOf(Type type) {
        return type.isWide() ? CD_Long : CD_Integer;
    }

    private void call(ClassDesc owner, String name, Type result, Type... parameters) {
        code.invokestatic(
                owner,
                name,
                MethodTypeDesc.of(
                        classOf(result),
                        Stream.of(parameters).map(JvmArithmetic::classOf).toList()));
    }
}
