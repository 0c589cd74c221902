package dev.merapi.internal.spirv.instruction;

import dev.merapi.internal.ir.Value;
import dev.merapi.internal.spirv.module.DataType;
import dev.merapi.internal.spirv.module.DataType.Kind;
import dev.merapi.internal.spirv.module.Opcode;
import dev.merapi.internal.spirv.translate.Step;
import dev.merapi.internal.spirv.value.Code;
import dev.merapi.internal.spirv.value.Numbers;
import dev.merapi.internal.spirv.value.TypedValue;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;

/** Instructions that put values together, take them apart, or choose among them. */
public final class Composites {
    private static final int UNDEFINED_LANE = -1;

    private Composites() {}

    public static List<Value> translate(Step step) {
        Code code = step.code;
        DataType type = step.type();
        return switch (step.opcode) {
            case COPY_OBJECT, EXPECT_KHR -> step.operand(0, type).leaves();
            case COPY_LOGICAL -> {
                TypedValue operand = step.operand(0);
                step.require(
                        type.isComposite() && shapes(step, type).equals(shapes(step, operand.type())),
                        "the types do not match logically");
                yield operand.leaves();
            }
            case COMPOSITE_CONSTRUCT -> construct(step);
            case COMPOSITE_EXTRACT -> {
                TypedValue whole = step.operand(0);
                int first = locate(step, whole.type(), 1, type);
                yield List.copyOf(whole.leaves().subList(first, first + (int) type.leafCount));
            }
            case COMPOSITE_INSERT -> {
                TypedValue part = step.operand(0);
                List<Value> leaves = new ArrayList<>(step.operand(1, type).leaves());
                int first = locate(step, type, 2, part.type());
                Collections.copy(leaves.subList(first, leaves.size()), part.leaves());
                yield leaves;
            }
            case VECTOR_EXTRACT_DYNAMIC -> {
                TypedValue vector = vector(step, 0, type);
                yield List.of(Numbers.pick(code, vector.leaves(), step.index(1)));
            }
            case VECTOR_INSERT_DYNAMIC -> {
                step.require(type.kind == Kind.VECTOR, "the result is no vector");
                TypedValue vector = step.operand(0, type);
                Value component = step.operand(1, type.scalar()).scalar();
                Value index = step.index(2);
                yield step.lanes(i -> code.select(code.equal(index, i), component, vector.lane(i)));
            }
            case VECTOR_SHUFFLE -> shuffle(step);
            case SELECT -> {
                TypedValue condition = step.operand(0, Kind.BOOL);
                boolean lanewise = condition.type().kind == Kind.VECTOR;
                step.require(
                        !lanewise || condition.type().lanes() == type.lanes(),
                        "the condition has another number of components than the result");
                TypedValue yes = step.operand(1, type);
                TypedValue no = step.operand(2, type);
                yield IntStream.range(0, yes.leaves().size())
                        .mapToObj(i -> code.select(condition.lane(lanewise ? i : 0), yes.lane(i), no.lane(i)))
                        .toList();
            }
            case ANY, ALL ->
                List.of(Code.fold(
                        vector(step, 0, step.scalarType(Kind.BOOL)).leaves(),
                        step.opcode == Opcode.ANY ? code::or : code::and));
            default -> throw new AssertionError(step.in);
        };
    }

    private static List<Integer> shapes(Step step, DataType type) {
        return step.code.leaves(step.in, type).stream()
                .map(leaf -> leaf.type().shape)
                .toList();
    }

    private static TypedValue vector(Step step, int index, DataType component) {
        TypedValue vector = step.operand(index);
        step.require(
                vector.type().kind == Kind.VECTOR && vector.type().scalar().matches(component),
                "an operand is no vector of the result's components");
        return vector;
    }

    private static List<Value> construct(Step step) {
        DataType type = step.type();
        boolean vector = type.kind == Kind.VECTOR;
        step.require(
                vector || (type.isComposite() && type.count == step.count()),
                "the number of constituents does not fit the type");
        List<Value> leaves = new ArrayList<>(step.code.leaves(step.in, type).size());
        for (int i = 0; i < step.count(); i++) {
            TypedValue part =
                    vector ? step.operand(i) : step.operand(i, type.member(i).type());
            step.require(!vector || part.type().scalar().matches(type.scalar()), "a constituent has the wrong type");
            leaves.addAll(part.leaves());
        }
        step.require(leaves.size() == type.leafCount, "the number of constituents does not fit the type");
        return leaves;
    }

    /** The first leaf of the part that the literal indices select. */
    private static int locate(Step step, DataType whole, int firstIndex, DataType part) {
        DataType type = whole;
        long leaf = 0;
        for (int i = firstIndex; i < step.count(); i++) {
            int index = step.literal(i);
            step.require(type.isComposite() && index >= 0 && index < type.count, "an index is out of range");
            leaf += type.member(index).firstLeaf();
            type = type.member(index).type();
        }
        step.require(type.matches(part), "the indices select a part of another type");
        return (int) leaf;
    }

    private static List<Value> shuffle(Step step) {
        DataType type = step.type();
        step.require(
                type.kind == Kind.VECTOR && step.count() == 2 + type.count,
                "the number of components does not fit the type");
        List<Value> both = new ArrayList<>(vector(step, 0, type.scalar()).leaves());
        both.addAll(vector(step, 1, type.scalar()).leaves());
        return step.lanes(i -> {
            int lane = step.literal(2 + i);
            step.require(lane >= UNDEFINED_LANE && lane < both.size(), "a component is out of range");
            return lane == UNDEFINED_LANE ? step.code.constant(type.irType(), 0) : both.get(lane);
        });
    }
}
