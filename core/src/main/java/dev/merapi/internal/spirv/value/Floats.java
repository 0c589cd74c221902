package dev.merapi.internal.spirv.value;

import dev.merapi.internal.ir.Op;
import dev.merapi.internal.ir.Value;
import java.util.List;

/** C's view of an F32 or F64, where it differs from Java's or the IR has no operation for it. */
public final class Floats {
    private Floats() {}

    public static Value isNaN(Code code, Value x) {
        return code.compare(Op.Compare.NOT_EQUAL, x, x);
    }

    public static Value isInfinite(Code code, Value x) {
        return code.equal(code.abs(x), code.real(x.type(), Double.POSITIVE_INFINITY));
    }

    /** Also for the bits of a half. */
    public static Value hasSign(Code code, Value x) {
        return code.isNegative(Numbers.toBits(code, x));
    }

    public static Value copySign(Code code, Value magnitude, Value sign) {
        Value plain = code.abs(magnitude);
        return code.select(hasSign(code, sign), code.unary(Op.Unary.NEGATE, plain), plain);
    }

    /** A NaN loses to a number. */
    public static Value min(Code code, Value x, Value y) {
        return code.select(code.or(code.less(y, x), isNaN(code, x)), y, x);
    }

    public static Value max(Code code, Value x, Value y) {
        return code.select(code.or(code.less(x, y), isNaN(code, x)), y, x);
    }

    public static Value dot(Code code, List<Value> x, List<Value> y) {
        Value sum = code.multiply(x.getFirst(), y.getFirst());
        for (int i = 1; i < x.size(); i++) sum = code.fma(x.get(i), y.get(i), sum);
        return sum;
    }

    public static List<Value> widen(Code code, TypedValue operand) {
        return operand.leaves().stream()
                .map(lane -> Numbers.widen(code, operand.type(), lane))
                .toList();
    }
}
