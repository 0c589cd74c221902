package dev.merapi.internal.spirv.opencl;

import dev.merapi.internal.ir.Type;
import dev.merapi.internal.ir.Value;
import dev.merapi.internal.spirv.instruction.MemoryInstructions;
import dev.merapi.internal.spirv.module.DataType;
import dev.merapi.internal.spirv.module.DataType.Kind;
import dev.merapi.internal.spirv.translate.Step;
import dev.merapi.internal.spirv.value.Code;
import dev.merapi.internal.spirv.value.MemoryAccesses;
import dev.merapi.internal.spirv.value.Numbers;
import dev.merapi.internal.spirv.value.Rounding;
import dev.merapi.internal.spirv.value.TypedValue;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** The functions of OpenCL.std that load, store, shuffle and select the components of vectors. */
final class ClVectors {
    private ClVectors() {}

    static List<Value> translate(Step step, ClFunction function) {
        Code code = step.code;
        DataType type = step.type();
        return switch (function) {
            case VLOADN, VLOAD_HALF, VLOAD_HALFN, VLOADA_HALFN -> load(step, function);
            case VSTOREN, VSTORE_HALF, VSTORE_HALF_R, VSTORE_HALFN, VSTORE_HALFN_R, VSTOREA_HALFN, VSTOREA_HALFN_R ->
                store(step, function);
            case SHUFFLE, SHUFFLE2 -> {
                TypedValue first = step.operand(0);
                step.require(
                        numbers(step, type).scalar().matches(first.type().scalar()),
                        "an operand has other components than the result");
                List<Value> lanes = new ArrayList<>(first.leaves());
                if (function == ClFunction.SHUFFLE2)
                    lanes.addAll(step.operand(1, first.type()).leaves());
                TypedValue mask = step.lanewise(function.arity - 1, Kind.INTEGER);
                yield step.lanes(i ->
                        Numbers.pick(code, lanes, code.and(code.cast(Type.I32, mask.lane(i)), lanes.size() - 1)));
            }
            case BITSELECT ->
                step.map(numbers(step, type), 3, x -> {
                    Value a = Numbers.toBits(code, x[0]);
                    return Numbers.fromBits(
                            code,
                            type,
                            code.xor(a, code.and(code.xor(a, Numbers.toBits(code, x[1])), Numbers.toBits(code, x[2]))));
                });
            case SELECT -> {
                TypedValue no = step.operand(0, numbers(step, type));
                TypedValue yes = step.operand(1, type);
                TypedValue test = step.lanewise(2, Kind.INTEGER);
                yield step.lanes(i -> code.select(
                        type.kind == Kind.VECTOR
                                ? code.isNegative(test.lane(i))
                                : code.not(code.equal(test.lane(i), 0)),
                        yes.lane(i),
                        no.lane(i)));
            }
            case PREFETCH -> {
                step.pointer(0);
                step.index(1);
                yield step.nothing();
            }
            default -> throw new AssertionError(function);
        };
    }

    private static DataType numbers(Step step, DataType type) {
        step.require(type.holds(Kind.INTEGER) || type.holds(Kind.FLOAT), "the function works on numbers");
        return type;
    }

    /** Checks what a pointer points to, and gives a pointer to each component of the vector at an offset from it. */
    private static List<TypedValue> places(
            Step step, ClFunction function, DataType vector, TypedValue pointer, Value offset) {
        DataType element = step.pointee(pointer.type());
        boolean same = function == ClFunction.VLOADN || function == ClFunction.VSTOREN;
        boolean fits = same
                ? element.matches(numbers(step, vector).scalar())
                : vector.holds(Kind.FLOAT) && element.kind == Kind.FLOAT && element.bits() == 16;
        step.require(fits, "the pointer points to the wrong type");
        boolean padded = vector.lanes() == 3
                && (function == ClFunction.VLOADA_HALFN || function.name().startsWith("VSTOREA"));
        MemoryAccesses memory = step.translation.memory;
        TypedValue first = memory.advance(pointer, offset, element.bytes * (padded ? 4 : vector.lanes()));
        return IntStream.range(0, vector.lanes())
                .mapToObj(i -> memory.advance(first, step.code.i64(i), element.bytes))
                .toList();
    }

    private static List<Value> load(Step step, ClFunction function) {
        DataType type = step.type();
        TypedValue pointer = step.pointer(1);
        DataType element = step.pointee(pointer.type());
        step.require(
                type.lanes() == (function.arity == 3 ? step.literal(2) : 1),
                "the number of components does not fit the result");
        List<TypedValue> places = places(step, function, type, pointer, step.integer(0, false));
        return step.lanes(i -> {
            Value value = step.translation
                    .memory
                    .load(step.in, places.get(i), element, MemoryAccesses.Access.of(element))
                    .getFirst();
            return element.matches(type.scalar())
                    ? value
                    : Numbers.narrow(step.code, type, Numbers.widen(step.code, element, value));
        });
    }

    private static List<Value> store(Step step, ClFunction function) {
        TypedValue data = step.operand(0);
        TypedValue pointer = MemoryInstructions.writable(step, 2);
        DataType element = step.pointee(pointer.type());
        Rounding rounding = function.arity == 4 ? Rounding.of(step.in, step.literal(3)) : Rounding.NEAREST;
        List<TypedValue> places = places(step, function, data.type(), pointer, step.integer(1, false));
        for (int i = 0; i < places.size(); i++) {
            Value value =
                    element.matches(data.type().scalar()) ? data.lane(i) : rounding.narrow(step.code, data.lane(i), 16);
            step.translation.memory.store(
                    step.in, places.get(i), TypedValue.of(element, value), MemoryAccesses.Access.of(element));
        }
        return step.nothing();
    }
}
