package dev.merapi.internal.ir.pass.lowering;

import static dev.merapi.internal.ir.Op.Binary.ADD;
import static dev.merapi.internal.ir.Op.Binary.AND;
import static dev.merapi.internal.ir.Op.Binary.DIVIDE;
import static dev.merapi.internal.ir.Op.Binary.MULTIPLY;
import static dev.merapi.internal.ir.Op.Binary.OR;
import static dev.merapi.internal.ir.Op.Binary.SHIFT_LEFT;
import static dev.merapi.internal.ir.Op.Binary.SHIFT_RIGHT;
import static dev.merapi.internal.ir.Op.Binary.SUBTRACT;
import static dev.merapi.internal.ir.Op.Binary.XOR;

import dev.merapi.internal.ir.Builder;
import dev.merapi.internal.ir.Op;
import dev.merapi.internal.ir.Procedure;
import dev.merapi.internal.ir.Type;
import dev.merapi.internal.ir.Value;
import dev.merapi.internal.ir.pass.simplify.Rewriting;

/**
 * Turns each {@link Op.Approximate} into plain arithmetic, for a target with no such hardware. The code has no branch
 * and no table, and only operations that are exact and quick in SIMD lanes, so lanes and scalars give the same bits.
 *
 * <p>The polynomials are minimax fits, with the lowest power first. The errors stated are the worst among all floats.
 */
public final class Approximations {
    private static final int FRACTION_BITS = 23;

    /** Adding this rounds a number below 2^22 to an integer, which the sum has in its low bits. */
    private static final float ROUNDER = 0x1.8p23f;

    /** Below π, so that the rest is positive too, and reducing -0 keeps its sign. */
    private static final float PI_HIGH = 0x1.921fb4p1f;

    private static final float PI_LOW = 0x1.4442d2p-23f;

    /** sin(r) / r in r², up to π/2. The last is a little below its fit, so that no sine is rounded to more than 1. */
    private static final float[] SINE = {1, -0x1.555548p-3f, 0x1.110e58p-7f, -0x1.9f5cdp-13f, 0x1.5cb75ep-19f};

    /** cos(r) in r², up to π/2. */
    private static final float[] COSINE = {1, -0x1.ffffd2p-2f, 0x1.554faap-5f, -0x1.6b3816p-10f, 0x1.850c24p-16f};

    /** 2^f, from -1/2 to 1/2. */
    private static final float[] POWER = {
        1, 0x1.62e42ap-1f, 0x1.ebf9c2p-3f, 0x1.c6b6d8p-5f, 0x1.3ce8acp-7f, 0x1.5bda4p-10f
    };

    /** log2(1 + f) / f, for 1 + f from √½ to √2. */
    private static final float[] LOGARITHM = {
        0x1.715474p0f, -0x1.71550cp-1f, 0x1.ec77ccp-2f, -0x1.70eacap-2f,
        0x1.25f7b8p-2f, -0x1.fd0b62p-3f, 0x1.df425ep-3f, -0x1.2c3d5cp-3f
    };

    /** tanh(x) / x is a quotient in x² up to this. It ends early enough that rounding never lifts it above 1. */
    private static final float TANH_LAST_SQUARE = 56;

    private static final float[] TANH_NUMERATOR = {1, 0x1.09b6d4p-3f, 0x1.89b31ap-9f, 0x1.93060cp-17f};
    private static final float[] TANH_DENOMINATOR = {1, 0x1.da30ap-2f, 0x1.89b47cp-6f, 0x1.0224b4p-12f, 0x1.1c6884p-22f
    };

    private final Builder out;

    private Approximations(Builder out) {
        this.out = out;
    }

    /** Rewrites the kernel and its callees in place. */
    public static void lower(Procedure kernel) {
        for (Procedure procedure : kernel.withCallees()) {
            Rewriting.apply(
                    procedure,
                    (out, value) -> value.op() instanceof Op.Approximate op
                            ? new Approximations(out).expand(op, value.operand(0))
                            : null);
        }
    }

    private Value expand(Op.Approximate op, Value x) {
        return switch (op) {
            case SIN, COS -> wave(op, x);
            case EXP2 -> exp2(x);
            case LOG2 -> log2(x);
            case TANH -> tanh(x);
            case SQRT -> out.unary(Op.Unary.SQRT, x);
            case RECIPROCAL -> out.binary(DIVIDE, real(1), x);
            case RECIPROCAL_SQRT -> out.binary(DIVIDE, real(1), out.unary(Op.Unary.SQRT, x));
        };
    }

    /** With x = kπ + r, either function is that of r, negated for an odd k. Within 2^-22 up to 10^5. */
    private Value wave(Op.Approximate op, Value x) {
        Value rounded = fma(x, real((float) (1 / Math.PI)), real(ROUNDER));
        Value k = out.binary(SUBTRACT, rounded, real(ROUNDER));
        Value r = fma(k, real(-PI_LOW), fma(k, real(-PI_HIGH), x));
        Value square = out.binary(MULTIPLY, r, r);
        Value ofRest = op == Op.Approximate.SIN
                ? out.binary(MULTIPLY, r, polynomial(SINE, square))
                : polynomial(COSINE, square);
        Value sign = out.binary(SHIFT_LEFT, bits(rounded), out.i32(31));
        Value result = fromBits(out.binary(XOR, bits(ofRest), sign));
        // From about 10^7 on the reduction fails, and the polynomial could leave -1 to 1. An infinity has become NaN.
        return out.select(less(real(4), square), real(0), result);
    }

    /** With x = k + f, adds k to the exponent of 2^f. Within 2^-22 of the result, and 0 in place of a subnormal. */
    private Value exp2(Value x) {
        Value rounded = out.binary(ADD, x, real(ROUNDER));
        Value f = out.binary(SUBTRACT, x, out.binary(SUBTRACT, rounded, real(ROUNDER)));
        Value exponent = out.binary(SHIFT_LEFT, bits(rounded), out.i32(FRACTION_BITS));
        Value normal = fromBits(out.binary(ADD, bits(polynomial(POWER, f)), exponent));
        Value finite = out.select(less(x, real(Float.MIN_EXPONENT)), real(0), normal);
        Value infiniteOrNaN = out.binary(ADD, x, real(Float.POSITIVE_INFINITY));
        return out.select(less(x, real(Float.MAX_EXPONENT + 1)), finite, infiniteOrNaN);
    }

    /** With x = 2^k (1 + f), adds k to log2(1 + f). Within 2^-21 of the result, and a subnormal counts as 0. */
    private Value log2(Value x) {
        Value bits = bits(x);
        Value offset = out.binary(SUBTRACT, bits, out.i32(Float.floatToRawIntBits((float) Math.sqrt(0.5))));
        Value k = out.binary(SHIFT_RIGHT, offset, out.i32(FRACTION_BITS));
        Value scaled = fromBits(out.binary(SUBTRACT, bits, out.binary(SHIFT_LEFT, k, out.i32(FRACTION_BITS))));
        Value f = out.binary(SUBTRACT, scaled, real(1));
        Value normal = fma(f, polynomial(LOGARITHM, f), out.cast(Type.F32, k));
        Value ofSmall = out.select(less(x, real(0)), real(Float.NaN), real(Float.NEGATIVE_INFINITY));
        Value ofFinite = out.select(less(x, real(Float.MIN_NORMAL)), ofSmall, normal);
        return out.select(less(x, real(Float.POSITIVE_INFINITY)), ofFinite, x);
    }

    /** Within 2^-20 of the result. */
    private Value tanh(Value x) {
        Value square = out.binary(MULTIPLY, x, x);
        Value numerator = out.binary(MULTIPLY, x, polynomial(TANH_NUMERATOR, square));
        Value quotient = out.binary(DIVIDE, numerator, polynomial(TANH_DENOMINATOR, square));
        Value sign = out.binary(AND, bits(x), out.i32(Integer.MIN_VALUE));
        Value limit = fromBits(out.binary(OR, sign, out.i32(Float.floatToRawIntBits(1))));
        return out.select(less(real(TANH_LAST_SQUARE), square), limit, quotient);
    }

    private Value polynomial(float[] coefficients, Value x) {
        Value sum = real(coefficients[coefficients.length - 1]);
        for (int power = coefficients.length - 2; power >= 0; power--) sum = fma(sum, x, real(coefficients[power]));
        return sum;
    }

    private Value fma(Value a, Value b, Value c) {
        return out.emit(new Op.Fma(), Type.F32, a, b, c);
    }

    private Value less(Value a, Value b) {
        return out.compare(Op.Compare.LESS, a, b);
    }

    private Value real(float value) {
        return out.real(Type.F32, value);
    }

    private Value bits(Value real) {
        return out.convert(Op.Convert.BITS, Type.I32, real);
    }

    private Value fromBits(Value bits) {
        return out.convert(Op.Convert.BITS, Type.F32, bits);
    }
}
