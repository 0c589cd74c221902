package dev.merapi.internal.emit.ptx;

import static dev.merapi.internal.emit.ptx.Assembler.immediate;
import static dev.merapi.internal.emit.ptx.Assembler.signed;
import static dev.merapi.internal.emit.ptx.Assembler.unsigned;
import static dev.merapi.internal.emit.ptx.Assembler.untyped;

import dev.merapi.internal.emit.Hazards;
import dev.merapi.internal.ir.Folding;
import dev.merapi.internal.ir.KnownBits;
import dev.merapi.internal.ir.Op;
import dev.merapi.internal.ir.Type;
import dev.merapi.internal.ir.Value;
import java.util.List;

/** Prints operations on numbers with Java's meaning. A float operation that names its rounding is never fused. */
final class PtxArithmetic {
    private final Assembler out;
    private final KnownBits known;
    private final int target;
    private final PtxWords words;
    private int hidden;

    PtxArithmetic(Assembler out, KnownBits known, int target, PtxWords words) {
        this.words = words;
        this.out = out;
        this.known = known;
        this.target = target;
    }

    /** An operation that is exactly one instruction. */
    void plain(String opcode, Value value) {
        String[] operands = new String[1 + value.operands().size()];
        operands[0] = out.register(value);
        for (int i = 1; i < operands.length; i++) operands[i] = out.operand(value.operand(i - 1));
        out.op(opcode, operands);
    }

    /** Keeps ptxas from looking at how an integer was computed. */
    void hide(Value value) {
        String place = "[" + PtxSymbols.ZEROS + "+" + hidden++ % Hazards.ZEROS * Long.BYTES + "]";
        String zero = out.compute(value.type(), "ld.const" + signed(value.type()), place);
        out.op("add" + signed(value.type()), out.register(value), out.register(value), zero);
    }

    void select(Value value) {
        String condition = out.register(value.operand(0));
        String ifTrue = out.operand(value.operand(1));
        String ifFalse = out.operand(value.operand(2));
        if (value.type() == Type.BOOL) {
            String first = out.compute(Type.BOOL, "and.pred", condition, ifTrue);
            String second = out.compute(Type.BOOL, "and.pred", out.compute(Type.BOOL, "not.pred", condition), ifFalse);
            out.op("or.pred", out.register(value), first, second);
        } else {
            out.op("selp" + signed(value.type()), out.register(value), ifTrue, ifFalse, condition);
        }
    }

    void unary(Op.Unary op, Value value) {
        Type type = value.operand(0).type();
        String number = signed(type);
        switch (op) {
            case NEGATE -> plain("neg" + number, value);
            case NOT -> plain("not" + untyped(type), value);
            case ABS -> plain("abs" + number, value);
            case SQRT -> plain("sqrt.rn" + number, value);
            case FLOOR -> plain("cvt.rmi" + number + number, value);
            case CEIL -> plain("cvt.rpi" + number + number, value);
            case RINT -> plain("cvt.rni" + number + number, value);
            case TRUNCATE -> plain("cvt.rzi" + number + number, value);
            case BIT_COUNT -> plain("popc" + untyped(type), value);
            case LEADING_ZEROS -> plain("clz" + untyped(type), value);
            case REVERSE_BITS -> plain("brev" + untyped(type), value);
            case TRAILING_ZEROS -> {
                String reversed = out.compute(type, "brev" + untyped(type), out.operand(value.operand(0)));
                out.op("clz" + untyped(type), out.register(value), reversed);
            }
        }
    }

    void approximate(Op.Approximate op, Value value) {
        if (op == Op.Approximate.TANH && target < 75) {
            tanhFromExponential(value);
            return;
        }
        String name = switch (op) {
            case SIN -> "sin";
            case COS -> "cos";
            case EXP2 -> "ex2";
            case LOG2 -> "lg2";
            case RECIPROCAL -> "rcp";
            case SQRT -> "sqrt";
            case RECIPROCAL_SQRT -> "rsqrt";
            case TANH -> "tanh";
        };
        // With subnormal results, ex2 takes four instructions.
        plain(name + (op == Op.Approximate.EXP2 ? ".approx.ftz.f32" : ".approx.f32"), value);
    }

    /** {@code 1 - 2 / (exp(2x) + 1)}. */
    private void tanhFromExponential(Value value) {
        String scaled = out.compute(Type.F32, "mul.rn.f32", out.operand(value.operand(0)), single(2 / Math.log(2)));
        String sum = out.compute(Type.F32, "add.rn.f32", out.compute(Type.F32, "ex2.approx.f32", scaled), single(1));
        out.op("fma.rn.f32", out.register(value), out.compute(Type.F32, "rcp.approx.f32", sum), single(-2), single(1));
    }

    private static String single(double number) {
        return immediate(Type.F32, Folding.bitsOf(Type.F32, number));
    }

    /** Where bytes and shorts are joined into an int, ptxas would take three instructions for each in place of one. */
    private void or(Value value) {
        if (value.type() == Type.I32 && isJoined(value, Integer.SIZE))
            out.op("mov.b32", out.register(value), join(value, Integer.SIZE));
        else plain("or" + untyped(value.type()), value);
    }

    /** Whether a value is a masked byte or short, with more of them shifted above it up to the bit {@code end}. */
    private static boolean isJoined(Value value, int end) {
        if (value.op() != Op.Binary.OR) return maskedBits(value) == end;
        Value high = value.operand(1);
        if (high.op() != Op.Binary.SHIFT_LEFT || !high.operand(1).isConstant()) return false;
        int start = end - maskedBits(high.operand(0));
        return start > 0 && start < end && high.operand(1).bits() == start && isJoined(value.operand(0), start);
    }

    private static int maskedBits(Value value) {
        long mask = value.op() == Op.Binary.AND && value.operand(1).isConstant()
                ? value.operand(1).bits()
                : 0;
        return mask == 0xFF || mask == 0xFFFF ? Long.bitCount(mask) : 0;
    }

    /** A register whose bits below {@code end} are those of such a value. */
    private String join(Value value, int end) {
        if (value.op() != Op.Binary.OR) return out.register(value.operand(0));
        Value masked = value.operand(1).operand(0);
        int start = end - maskedBits(masked);
        boolean isPair =
                start == Short.SIZE && end == Integer.SIZE && value.operand(0).op() != Op.Binary.OR;
        String pair = isPair ? words.of(List.of(value.operand(0).operand(0), masked.operand(0))) : null;
        if (pair != null) return pair;
        String low = join(value.operand(0), start);
        return out.compute(Type.I32, "bfi.b32", out.register(masked.operand(0)), low, start + ", " + (end - start));
    }

    void binary(Op.Binary op, Value value) {
        Type type = value.type();
        String number = type.isFloat() ? ".rn" + signed(type) : signed(type);
        switch (op) {
            case ADD -> plain("add" + number, value);
            case SUBTRACT -> plain("sub" + number, value);
            case MULTIPLY -> {
                if (type.isFloat()) plain("mul" + number, value);
                else multiply(value);
            }
            case DIVIDE -> {
                Value dividend = value.operand(0);
                if (!type.isFloat()) divide("div", true, value);
                else if (!dividend.isConstant() || dividend.bits() != Folding.bitsOf(type, 1))
                    plain("div" + number, value);
                else out.op("rcp" + number, out.register(value), out.operand(value.operand(1)));
            }
            case REMAINDER -> divide("rem", true, value);
            case UNSIGNED_DIVIDE -> divide("div", false, value);
            case UNSIGNED_REMAINDER -> divide("rem", false, value);
            case MULTIPLY_HIGH -> plain("mul.hi" + number, value);
            case UNSIGNED_MULTIPLY_HIGH -> plain("mul.hi" + unsigned(type), value);
            case MIN -> extreme("min", value);
            case MAX -> extreme("max", value);
            case AND -> plain("and" + untyped(type), value);
            case OR -> or(value);
            case XOR -> plain("xor" + untyped(type), value);
            case SHIFT_LEFT -> shiftLeft(value);
            case SHIFT_RIGHT -> shift("shr" + signed(type), value);
            case UNSIGNED_SHIFT_RIGHT -> shift("shr" + unsigned(type), value);
        }
    }

    /** A widening multiplication is one instruction, which also takes in the addition after it; a full one is three. */
    private void multiply(Value value) {
        Value a = value.operand(0);
        Value b = value.operand(1);
        if (value.type() == Type.I64 && isUnsignedWord(a) && isUnsignedWord(b)) {
            out.op("mul.wide.u32", out.register(value), lowWord(a), lowWord(b));
        } else if (value.type() == Type.I64 && isSignedWord(a) && isSignedWord(b)) {
            out.op("mul.wide.s32", out.register(value), lowWord(a), lowWord(b));
        } else {
            plain("mul.lo" + signed(value.type()), value);
        }
    }

    private void shiftLeft(Value value) {
        Value a = value.operand(0);
        long distance = value.operand(1).isConstant() ? value.operand(1).bits() & 63 : 63;
        if (value.type() == Type.I64 && distance < 31 && (isSignedWord(a) || isUnsignedWord(a))) {
            out.op(
                    isUnsignedWord(a) ? "mul.wide.u32" : "mul.wide.s32",
                    out.register(value),
                    lowWord(a),
                    Long.toString(1L << distance));
        } else {
            shift("shl" + untyped(value.type()), value);
        }
    }

    private boolean isUnsignedWord(Value wide) {
        return known.isNonNegative(wide) && known.max(wide) <= 0xFFFF_FFFFL;
    }

    private boolean isSignedWord(Value wide) {
        return known.min(wide) >= Integer.MIN_VALUE && known.max(wide) <= Integer.MAX_VALUE;
    }

    private String lowWord(Value wide) {
        if (wide.isConstant()) return Integer.toString((int) wide.bits());
        boolean extended = wide.op() instanceof Op.Convert && wide.operand(0).type() == Type.I32;
        return extended ? out.operand(wide.operand(0)) : out.compute(Type.I32, "cvt.u32.u64", out.register(wide));
    }

    /** PTX clamps the distance, where Java masks it. */
    private void shift(String opcode, Value value) {
        int mask = value.type().isWide() ? 63 : 31;
        Value distance = value.operand(1);
        String masked = distance.isConstant()
                ? Long.toString(distance.bits() & mask)
                : out.compute(Type.I32, "and.b32", out.register(distance), Integer.toString(mask));
        out.op(opcode, out.register(value), out.operand(value.operand(0)), masked);
    }

    private void divide(String name, boolean isSigned, Value value) {
        Type type = value.type();
        String result = out.register(value);
        String a = out.register(value.operand(0));
        String b = out.register(value.operand(1));
        String done = out.newLabel();
        if (type.isWide()) {
            // A 64-bit division is a long subroutine, and most indices need none.
            String wide = out.newLabel();
            String high = out.compute(type, "shr.u64", out.compute(type, "or.b64", a, b), "32");
            out.op("@" + out.compute(Type.BOOL, "setp.ne.u64", high, "0") + " bra", wide);
            String narrow = out.compute(Type.I32, name + ".u32", lowWord(value.operand(0)), lowWord(value.operand(1)));
            out.op("cvt.u64.u32", result, narrow);
            out.op("bra", done);
            out.label(wide);
        }
        out.op(name + (isSigned ? signed(type) : unsigned(type)), result, a, b);
        if (isSigned) {
            // PTX does not say what MIN_VALUE / -1 gives.
            String minusOne = "@" + out.compute(Type.BOOL, "setp.eq" + signed(type), b, "-1");
            if (name.equals("div")) out.op(minusOne + " neg" + signed(type), result, a);
            else out.op(minusOne + " mov" + signed(type), result, "0");
        }
        if (type.isWide()) out.label(done);
    }

    /** PTX orders the two zeros as Java does, but prefers a number to a NaN unless it is told otherwise. */
    private void extreme(String name, Value value) {
        Type type = value.type();
        if (!type.isFloat()) {
            plain(name + signed(type), value);
        } else if (type == Type.F32 && target >= 80) {
            plain(name + ".NaN.f32", value);
        } else {
            String a = out.operand(value.operand(0));
            String b = out.operand(value.operand(1));
            String unordered = out.compute(Type.BOOL, "setp.nan" + signed(type), a, b);
            String nan = immediate(type, Folding.bitsOf(type, Double.NaN));
            out.op(
                    "selp" + signed(type),
                    out.register(value),
                    nan,
                    out.compute(type, name + signed(type), a, b),
                    unordered);
        }
    }

    void compare(Op.Compare op, Value value) {
        Type type = value.operand(0).type();
        String test = switch (op) {
            case EQUAL -> "eq" + signed(type);
            case NOT_EQUAL -> (type.isFloat() ? "neu" : "ne") + signed(type);
            case LESS -> "lt" + signed(type);
            case LESS_OR_EQUAL -> "le" + signed(type);
            case UNSIGNED_LESS -> "lt" + unsigned(type);
            case UNSIGNED_LESS_OR_EQUAL -> "le" + unsigned(type);
        };
        plain("setp." + test, value);
    }

    void convert(Op.Convert op, Value value) {
        switch (op) {
            case CAST -> cast(value);
            case ZERO_EXTEND -> plain("cvt.u64.u32", value);
            case BITS -> out.op("mov" + untyped(value.type()), out.register(value), out.register(value.operand(0)));
            case BYTE -> plain("cvt.s32.s8", value);
            case SHORT -> plain("cvt.s32.s16", value);
            case FROM_HALF -> plain("cvt.f32.f16", value);
            case TO_BFLOAT ->
                out.op("cvt.s32.s16", out.register(value), words.bfloats(value.operand(0), value.operand(0)));
            case TO_HALF ->
                out.op(
                        "cvt.s32.s16",
                        out.register(value),
                        out.compute(Type.I32, "cvt.rn.f16.f32", out.operand(value.operand(0))));
        }
    }

    private void cast(Value value) {
        Type from = value.operand(0).type();
        Type to = value.type();
        String types = signed(to) + signed(from);
        if (to.isFloat()) {
            plain((from == Type.F32 ? "cvt" : "cvt.rn") + types, value);
        } else if (!from.isFloat()) {
            plain(to.isWide() && known.isNonNegative(value.operand(0)) ? "cvt.u64.u32" : "cvt" + types, value);
        } else if (from == Type.F32 && to == Type.I32) {
            plain("cvt.rzi" + types, value);
        } else {
            // All conversions saturate, but those with a 64-bit side turn a NaN into MIN_VALUE.
            String number = out.operand(value.operand(0));
            String nan = out.compute(Type.BOOL, "setp.nan" + signed(from), number, number);
            out.op("selp" + signed(to), out.register(value), "0", out.compute(to, "cvt.rzi" + types, number), nan);
        }
    }
}
