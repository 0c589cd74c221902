package dev.merapi.internal.spirv.opencl;

import dev.merapi.internal.ir.Op;
import dev.merapi.internal.ir.Type;
import dev.merapi.internal.ir.Value;
import dev.merapi.internal.spirv.module.DataType;
import dev.merapi.internal.spirv.module.DataType.Kind;
import dev.merapi.internal.spirv.translate.Step;
import dev.merapi.internal.spirv.value.Code;
import dev.merapi.internal.spirv.value.Floats;
import dev.merapi.internal.spirv.value.Numbers;
import dev.merapi.internal.spirv.value.TypedValue;
import java.util.List;
import java.util.stream.IntStream;

/** The geometric functions of OpenCL.std. */
final class ClGeometry {
    private ClGeometry() {}

    static List<Value> translate(Step step, ClFunction function) {
        Code code = step.code;
        TypedValue first = step.operand(0, Kind.FLOAT);
        DataType type = first.type();
        List<Value> x = Floats.widen(code, first);
        List<Value> y = function.arity == 2 ? Floats.widen(code, step.operand(1, type)) : x;
        List<Value> lanes = switch (function) {
            case CROSS -> {
                step.require(x.size() == 3 || x.size() == 4, "a cross product takes 3 or 4 components");
                yield IntStream.range(0, x.size())
                        .mapToObj(i -> i == 3
                                ? code.like(x.get(i), 0)
                                : code.subtract(
                                        code.multiply(x.get((i + 1) % 3), y.get((i + 2) % 3)),
                                        code.multiply(x.get((i + 2) % 3), y.get((i + 1) % 3))))
                        .toList();
            }
            case LENGTH -> List.of(length(code, x));
            case DISTANCE -> List.of(length(code, difference(code, x, y)));
            case NORMALIZE -> normalize(code, x);
            case FAST_LENGTH -> List.of(plainLength(code, x));
            case FAST_DISTANCE -> List.of(plainLength(code, difference(code, x, y)));
            case FAST_NORMALIZE -> plainNormalize(code, x);
            default -> throw new AssertionError(function);
        };
        step.require(
                step.type().scalar().matches(type.scalar()) && step.type().lanes() == lanes.size(),
                "the result has the wrong type");
        return lanes.stream().map(lane -> Numbers.narrow(code, type, lane)).toList();
    }

    private static List<Value> difference(Code code, List<Value> x, List<Value> y) {
        return IntStream.range(0, x.size())
                .mapToObj(i -> code.subtract(x.get(i), y.get(i)))
                .toList();
    }

    private static List<Value> times(Code code, List<Value> x, Value factor) {
        return x.stream().map(lane -> code.multiply(lane, factor)).toList();
    }

    private static Value plainLength(Code code, List<Value> x) {
        return code.unary(Op.Unary.SQRT, Floats.dot(code, x, x));
    }

    private static List<Value> plainNormalize(Code code, List<Value> x) {
        Value length = plainLength(code, x);
        return x.stream()
                .map(lane -> code.select(code.equal(length, 0), lane, code.divide(lane, length)))
                .toList();
    }

    /** A power of two, or with a sign of -1 its inverse, that keeps the squares from overflowing and underflowing. */
    private static Value scale(Code code, List<Value> x, int sign) {
        Type type = x.getFirst().type();
        int safe = type == Type.F32 ? 50 : 480;
        int shift = sign * (type == Type.F32 ? 90 : 600);
        Value largest = Code.fold(x.stream().map(code::abs).toList(), (a, b) -> Floats.max(code, a, b));
        Value ifNotLarge = code.select(
                code.less(largest, code.real(type, Math.scalb(1.0, -safe))),
                code.real(type, Math.scalb(1.0, shift)),
                code.real(type, 1));
        return code.select(
                code.less(code.real(type, Math.scalb(1.0, safe)), largest),
                code.real(type, Math.scalb(1.0, -shift)),
                ifNotLarge);
    }

    private static Value length(Code code, List<Value> x) {
        return code.multiply(plainLength(code, times(code, x, scale(code, x, 1))), scale(code, x, -1));
    }

    /** If any component is infinite, those that are count as 1 and the others as 0. */
    private static List<Value> normalize(Code code, List<Value> x) {
        Value unbounded =
                Code.fold(x.stream().map(lane -> Floats.isInfinite(code, lane)).toList(), code::or);
        Value factor = code.select(unbounded, code.like(x.getFirst(), 0), scale(code, x, 1));
        return plainNormalize(
                code,
                x.stream()
                        .map(lane -> code.select(
                                Floats.isInfinite(code, lane),
                                Floats.copySign(code, code.like(lane, 1), lane),
                                code.multiply(lane, factor)))
                        .toList());
    }
}
