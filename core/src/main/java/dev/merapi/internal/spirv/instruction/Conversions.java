package dev.merapi.internal.spirv.instruction;

import dev.merapi.internal.ir.Op;
import dev.merapi.internal.ir.Type;
import dev.merapi.internal.ir.Value;
import dev.merapi.internal.spirv.module.DataType;
import dev.merapi.internal.spirv.module.DataType.Kind;
import dev.merapi.internal.spirv.module.Decorations;
import dev.merapi.internal.spirv.module.Decorations.Decoration;
import dev.merapi.internal.spirv.module.Opcode;
import dev.merapi.internal.spirv.translate.Step;
import dev.merapi.internal.spirv.value.Code;
import dev.merapi.internal.spirv.value.Floats;
import dev.merapi.internal.spirv.value.Numbers;
import dev.merapi.internal.spirv.value.Rounding;
import dev.merapi.internal.spirv.value.TypedValue;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;

/** Conversions between numbers, and casts of bits. */
public final class Conversions {
    private Conversions() {}

    public static List<Value> translate(Step step) {
        Code code = step.code;
        DataType to = step.type();
        boolean saturated = step.module.decorations.has(step.in.result(), Decorations.Kind.SATURATED);
        return switch (step.opcode) {
            case CONVERT_F_TO_S, CONVERT_F_TO_U ->
                each(
                        step,
                        Kind.FLOAT,
                        Kind.INTEGER,
                        (from, x) -> toInteger(step, Numbers.widen(code, from, x), saturated));
            case CONVERT_S_TO_F ->
                each(
                        step,
                        Kind.INTEGER,
                        Kind.FLOAT,
                        (_, x) -> rounding(step, Rounding.NEAREST).fromInteger(code, x, true, to.bits()));
            case CONVERT_U_TO_F ->
                each(
                        step,
                        Kind.INTEGER,
                        Kind.FLOAT,
                        (from, x) -> rounding(step, Rounding.NEAREST)
                                .fromInteger(code, Numbers.toLong(code, from, x, false), from.bits() < 64, to.bits()));
            case F_CONVERT ->
                each(
                        step,
                        Kind.FLOAT,
                        Kind.FLOAT,
                        (from, x) ->
                                rounding(step, Rounding.NEAREST).narrow(code, Numbers.widen(code, from, x), to.bits()));
            case S_CONVERT -> resize(step, true, true, saturated);
            case U_CONVERT -> resize(step, false, false, saturated);
            case SAT_CONVERT_S_TO_U -> resize(step, true, false, true);
            case SAT_CONVERT_U_TO_S -> resize(step, false, true, true);
            case QUANTIZE_TO_F16 -> step.map(step.type(Kind.FLOAT), 1, x -> quantize(step, x[0]));
            case CONVERT_PTR_TO_U ->
                each(step, Kind.POINTER, Kind.INTEGER, (from, x) -> {
                    step.translation.pointers.escapes(from.storage());
                    return Numbers.fromBits(code, to, x);
                });
            case CONVERT_U_TO_PTR ->
                each(step, Kind.INTEGER, Kind.POINTER, (from, x) -> Numbers.toLong(code, from, x, false));
            case BITCAST -> bitcast(step);
            default -> throw new AssertionError(step.in);
        };
    }

    private static List<Value> each(Step step, Kind from, Kind to, BiFunction<DataType, Value, Value> lane) {
        step.type(to);
        TypedValue operand = step.lanewise(0, from);
        return step.lanes(i -> lane.apply(operand.type(), operand.lane(i)));
    }

    private static Rounding rounding(Step step, Rounding standard) {
        Decoration mode = step.module.decorations.find(step.in.result(), Decorations.Kind.ROUNDING);
        return mode == null ? standard : Rounding.of(mode.instruction(), mode.value());
    }

    private static Value toInteger(Step step, Value x, boolean saturated) {
        Code code = step.code;
        DataType to = step.type();
        boolean signed = step.opcode == Opcode.CONVERT_F_TO_S;
        Rounding rounding = rounding(step, Rounding.TOWARDS_ZERO);
        Value whole = rounding == Rounding.TOWARDS_ZERO ? x : code.unary(rounding.toInteger, x);
        if (to.bits() == 64) return Rounding.toLong(code, whole, signed);
        if (signed && to.bits() == 32) return code.cast(Type.I32, whole);
        if (saturated) return Numbers.saturate(code, code.cast(Type.I64, whole), true, to, signed);
        return Numbers.fromBits(code, to, code.cast(to.bits() == 32 ? Type.I64 : Type.I32, whole));
    }

    private static List<Value> resize(Step step, boolean fromSigned, boolean toSigned, boolean saturated) {
        Code code = step.code;
        DataType to = step.type();
        return each(step, Kind.INTEGER, Kind.INTEGER, (from, x) -> {
            if (saturated)
                return Numbers.saturate(code, Numbers.toLong(code, from, x, fromSigned), fromSigned, to, toSigned);
            if (to.bits() == 64) return Numbers.toLong(code, from, x, fromSigned);
            return Numbers.fromBits(code, to, fromSigned ? x : Numbers.unsigned(code, from, x));
        });
    }

    private static Value quantize(Step step, Value x) {
        Code code = step.code;
        step.require(x.type() == Type.F32, "the value is no float of 32 bits");
        Value rounded = code.convert(Op.Convert.FROM_HALF, Type.F32, Rounding.NEAREST.narrow(code, x, 16));
        Value subnormal = code.less(code.abs(rounded), code.real(Type.F32, 0x1p-14));
        return code.select(subnormal, Floats.copySign(code, code.like(x, 0), x), rounded);
    }

    private static boolean hasBits(DataType type) {
        return type.holds(Kind.INTEGER) || type.holds(Kind.FLOAT) || type.kind == Kind.POINTER;
    }

    private static List<Value> bitcast(Step step) {
        Code code = step.code;
        TypedValue operand = step.operand(0);
        DataType from = operand.type();
        DataType to = step.type();
        if (from.kind == Kind.EVENT && to.kind == Kind.EVENT) return operand.leaves();
        step.require(
                hasBits(from) && hasBits(to) && from.bits() * from.lanes() == to.bits() * to.lanes(),
                "the types are not numbers or pointers of the same size");
        if (from.kind == Kind.POINTER && !from.matches(to)) step.translation.pointers.escapes(from.storage());
        List<Value> bits = operand.leaves().stream()
                .map(lane -> Numbers.toBits(code, lane))
                .toList();
        if (to.bits() <= from.bits()) {
            int pieces = from.bits() / to.bits();
            return step.lanes(
                    i -> Numbers.fromBits(code, to, code.shiftRight(bits.get(i / pieces), i % pieces * to.bits())));
        }
        int pieces = to.bits() / from.bits();
        return step.lanes(i -> {
            List<Value> placed = new ArrayList<>();
            for (int k = 0; k < pieces; k++) {
                Value piece = Numbers.unsigned(code, from, bits.get(i * pieces + k));
                placed.add(code.shiftLeft(to.bits() == 64 ? code.zeroExtend(piece) : piece, k * from.bits()));
            }
            return Numbers.fromBits(code, to, Code.fold(placed, code::or));
        });
    }
}
