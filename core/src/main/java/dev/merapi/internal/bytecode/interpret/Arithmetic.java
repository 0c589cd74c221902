package dev.merapi.internal.bytecode.interpret;

import dev.merapi.internal.bytecode.value.Output;
import dev.merapi.internal.ir.Op;
import dev.merapi.internal.ir.Type;
import dev.merapi.internal.ir.Value;
import java.lang.classfile.Opcode;
import java.lang.classfile.instruction.ConvertInstruction;

/** The JVM's operators, conversions and comparisons as IR. */
public final class Arithmetic {

    private Arithmetic() {}

    /** Pops an operator's operands, and gives its result. */
    static Value operate(Compilation compilation, Opcode opcode) {
        Output out = compilation.out;
        Value b = compilation.state.popValue();
        if (opcode.bytecode() >= Opcode.INEG.bytecode() && opcode.bytecode() <= Opcode.DNEG.bytecode()) {
            return out.unary(Op.Unary.NEGATE, b);
        }
        Value a = compilation.state.popValue();
        return switch (opcode) {
            case IADD, LADD, FADD, DADD -> out.binary(Op.Binary.ADD, a, b);
            case ISUB, LSUB, FSUB, DSUB -> out.binary(Op.Binary.SUBTRACT, a, b);
            case IMUL, LMUL, FMUL, DMUL -> out.binary(Op.Binary.MULTIPLY, a, b);
            case FDIV, DDIV -> out.binary(Op.Binary.DIVIDE, a, b);
            case IDIV, LDIV -> divide(compilation, Op.Binary.DIVIDE, a, b);
            case IREM, LREM -> divide(compilation, Op.Binary.REMAINDER, a, b);
            // A remainder is exact, so that of two floats can be taken in double.
            case FREM, DREM ->
                out.cast(
                        a.type(),
                        compilation.replacements.remainder(out, out.cast(Type.F64, a), out.cast(Type.F64, b)));
            case ISHL, LSHL -> out.binary(Op.Binary.SHIFT_LEFT, a, b);
            case ISHR, LSHR -> out.binary(Op.Binary.SHIFT_RIGHT, a, b);
            case IUSHR, LUSHR -> out.binary(Op.Binary.UNSIGNED_SHIFT_RIGHT, a, b);
            case IAND, LAND -> out.binary(Op.Binary.AND, a, b);
            case IOR, LOR -> out.binary(Op.Binary.OR, a, b);
            case IXOR, LXOR -> out.binary(Op.Binary.XOR, a, b);
            default ->
                out.select(
                        relation(out, Opcode.IFLT, a, b, nanIsGreater(opcode)),
                        out.i32(-1),
                        out.integer(relation(out, Opcode.IFNE, a, b, false)));
        };
    }

    public static Value divide(Compilation compilation, Op.Binary op, Value a, Value b) {
        Output out = compilation.out;
        compilation.require(out.compare(Op.Compare.NOT_EQUAL, b, out.constant(b.type(), 0)), JvmFaults.DIVISION);
        return out.binary(op, a, b);
    }

    static Value convert(Output out, ConvertInstruction instruction, Value a) {
        return switch (instruction.toType()) {
            case BYTE -> out.convert(Op.Convert.BYTE, Type.I32, a);
            case SHORT -> out.convert(Op.Convert.SHORT, Type.I32, a);
            case CHAR -> out.binary(Op.Binary.AND, a, out.i32(0xFFFF));
            case LONG -> out.cast(Type.I64, a);
            case FLOAT -> out.cast(Type.F32, a);
            case DOUBLE -> out.cast(Type.F64, a);
            default -> out.cast(Type.I32, a);
        };
    }

    static boolean isComparison(Opcode opcode) {
        return opcode.bytecode() >= Opcode.LCMP.bytecode() && opcode.bytecode() <= Opcode.DCMPG.bytecode();
    }

    static boolean nanIsGreater(Opcode comparison) {
        return comparison == Opcode.FCMPG || comparison == Opcode.DCMPG;
    }

    /** Whether the branch {@code test} is taken after {@code a} is compared with {@code b}. */
    static Value relation(Output out, Opcode test, Value a, Value b, boolean nanIsGreater) {
        boolean real = a.type().isFloat();
        return switch (test) {
            case IFEQ, IF_ICMPEQ -> real ? out.compare(Op.Compare.EQUAL, a, b) : out.equal(a, b);
            case IFNE, IF_ICMPNE -> out.not(relation(out, Opcode.IFEQ, a, b, false));
            case IFLT, IF_ICMPLT -> less(out, a, b, real && !nanIsGreater);
            case IFGE, IF_ICMPGE -> out.not(less(out, a, b, real && !nanIsGreater));
            case IFGT, IF_ICMPGT -> less(out, b, a, real && nanIsGreater);
            default -> out.not(less(out, b, a, real && nanIsGreater));
        };
    }

    private static Value less(Output out, Value a, Value b, boolean orUnordered) {
        return orUnordered ? out.not(out.compare(Op.Compare.LESS_OR_EQUAL, b, a)) : out.compare(Op.Compare.LESS, a, b);
    }
}
