package dev.merapi.internal.spirv.instruction;

import dev.merapi.internal.ir.Op;
import dev.merapi.internal.ir.Type;
import dev.merapi.internal.ir.Value;
import dev.merapi.internal.spirv.module.DataType;
import dev.merapi.internal.spirv.module.DataType.Kind;
import dev.merapi.internal.spirv.module.Opcode;
import dev.merapi.internal.spirv.module.StorageClass;
import dev.merapi.internal.spirv.translate.Step;
import dev.merapi.internal.spirv.value.Code;
import dev.merapi.internal.spirv.value.Floats;
import dev.merapi.internal.spirv.value.MemoryAccesses;
import dev.merapi.internal.spirv.value.Numbers;
import dev.merapi.internal.spirv.value.TypedValue;
import java.util.List;
import java.util.function.BinaryOperator;
import java.util.function.IntFunction;

/** Votes, broadcasts, reductions, scans and copies by a whole workgroup or subgroup. */
public final class GroupInstructions {
    private static final int REDUCE = 0;
    private static final int INCLUSIVE = 1;
    private static final int EXCLUSIVE = 2;
    private static final int CLUSTERED = 3;

    private record Monoid(Value identity, BinaryOperator<Value> operator) {}

    private GroupInstructions() {}

    public static List<Value> translate(Step step) {
        Team team = Team.of(step, 0);
        Code code = step.code;
        return switch (step.opcode) {
            case GROUP_ASYNC_COPY -> copy(step, team);
            case GROUP_WAIT_EVENTS -> {
                step.index(1);
                step.pointer(2);
                team.barrier();
                yield List.of();
            }
            case GROUP_ALL, GROUP_ANY -> {
                Value vote = step.operand(1, step.scalarType(Kind.BOOL)).scalar();
                boolean all = step.opcode == Opcode.GROUP_ALL;
                Value dissent = all ? code.not(vote) : vote;
                Value found = team.isWarp
                        ? code.not(code.equal(team.ballot(dissent), 0))
                        : scan(step, team, REDUCE, dissent, new Monoid(code.bool(false), code::or));
                yield List.of(all ? code.not(found) : found);
            }
            case GROUP_BROADCAST -> {
                TypedValue id = step.operand(2, Kind.INTEGER);
                IntFunction<Value> axes =
                        axis -> axis < id.leaves().size() ? code.cast(Type.I32, id.lane(axis)) : code.i32(0);
                yield team.read(
                        LaneInstructions.exchanged(step, 1),
                        team.isWarp ? axes.apply(0) : step.translation.geometry.indexInBlock(axes));
            }
            default -> {
                boolean uniform = !step.opcode.isNonUniform();
                int operation = step.literal(1);
                step.require(
                        operation >= REDUCE && operation <= (uniform ? EXCLUSIVE : CLUSTERED),
                        "the group operation is unknown");
                Monoid monoid = monoid(step);
                TypedValue operand = step.operand(2, step.type());
                yield step.lanes(i -> uniform
                        ? scan(step, team, operation, operand.lane(i), monoid)
                        : scanLive(step, operation, operand.lane(i), monoid));
            }
        };
    }

    private static Monoid monoid(Step step) {
        Code code = step.code;
        DataType type = step.type();
        return switch (step.opcode) {
            case GROUP_I_ADD, GROUP_NON_UNIFORM_I_ADD -> integers(step, 0, code::add);
            case GROUP_NON_UNIFORM_I_MUL -> integers(step, 1, code::multiply);
            case GROUP_S_MIN, GROUP_NON_UNIFORM_S_MIN ->
                integers(step, Numbers.largest(type, true), (a, b) -> Numbers.min(code, a, b, true));
            case GROUP_S_MAX, GROUP_NON_UNIFORM_S_MAX ->
                integers(step, Numbers.smallest(type, true), (a, b) -> Numbers.max(code, a, b, true));
            case GROUP_U_MIN, GROUP_NON_UNIFORM_U_MIN -> integers(step, -1, (a, b) -> Numbers.min(code, a, b, false));
            case GROUP_U_MAX, GROUP_NON_UNIFORM_U_MAX -> integers(step, 0, (a, b) -> Numbers.max(code, a, b, false));
            case GROUP_NON_UNIFORM_BITWISE_AND -> integers(step, -1, code::and);
            case GROUP_NON_UNIFORM_BITWISE_OR -> integers(step, 0, code::or);
            case GROUP_NON_UNIFORM_BITWISE_XOR -> integers(step, 0, code::xor);
            case GROUP_F_ADD, GROUP_NON_UNIFORM_F_ADD -> floats(step, 0, code::add);
            case GROUP_NON_UNIFORM_F_MUL -> floats(step, 1, code::multiply);
            case GROUP_F_MIN, GROUP_NON_UNIFORM_F_MIN ->
                floats(step, Double.POSITIVE_INFINITY, (a, b) -> Floats.min(code, a, b));
            case GROUP_F_MAX, GROUP_NON_UNIFORM_F_MAX ->
                floats(step, Double.NEGATIVE_INFINITY, (a, b) -> Floats.max(code, a, b));
            case GROUP_NON_UNIFORM_LOGICAL_AND -> booleans(step, true, code::and);
            case GROUP_NON_UNIFORM_LOGICAL_OR -> booleans(step, false, code::or);
            case GROUP_NON_UNIFORM_LOGICAL_XOR -> booleans(step, false, code::xor);
            default -> throw new AssertionError(step.in);
        };
    }

    private static Monoid integers(Step step, long identity, BinaryOperator<Value> operator) {
        DataType type = step.type(Kind.INTEGER);
        return new Monoid(
                step.code.constant(type.irType(), identity),
                (a, b) -> Numbers.fromBits(step.code, type, operator.apply(a, b)));
    }

    private static Monoid floats(Step step, double identity, BinaryOperator<Value> operator) {
        Code code = step.code;
        DataType type = step.type(Kind.FLOAT);
        return new Monoid(
                Numbers.narrow(code, type, code.real(Type.F64, identity)),
                (a, b) -> Numbers.narrow(
                        code, type, operator.apply(Numbers.widen(code, type, a), Numbers.widen(code, type, b))));
    }

    private static Monoid booleans(Step step, boolean identity, BinaryOperator<Value> operator) {
        step.type(Kind.BOOL);
        return new Monoid(step.code.bool(identity), operator);
    }

    private static Value scan(Step step, Team team, int operation, Value value, Monoid monoid) {
        Code code = step.code;
        Value index = team.index();
        Value last = switch (operation) {
            case REDUCE -> code.offset(team.size(), -1);
            case INCLUSIVE -> index;
            default -> Numbers.max(code, code.offset(index, -1), code.i32(0), true);
        };
        Value folded = team.fold(step.type(), value, last, monoid.operator);
        return operation == EXCLUSIVE ? code.select(code.equal(index, 0), monoid.identity, folded) : folded;
    }

    /** Lanes that have ended cannot pass partial results on, so here each lane reads every live one. */
    private static Value scanLive(Step step, int operation, Value value, Monoid monoid) {
        Code code = step.code;
        Team team = Team.warp(step);
        Value lane = team.index();
        List<Value> start = List.of(team.ballot(code.bool(true)), code.bool(false), monoid.identity);
        return code.loop(start, state -> code.not(code.equal(state.getFirst(), 0)), state -> {
                    Value waiting = state.getFirst();
                    Value from = code.unary(Op.Unary.TRAILING_ZEROS, waiting);
                    Value counts = switch (operation) {
                        case INCLUSIVE -> code.not(code.less(lane, from));
                        case EXCLUSIVE -> code.less(from, lane);
                        case CLUSTERED -> code.below(code.xor(from, lane), step.index(3));
                        default -> code.bool(true);
                    };
                    Value read = team.read(step.type(), value, from);
                    Value next = code.select(state.get(1), monoid.operator.apply(state.getLast(), read), read);
                    return List.of(
                            code.and(waiting, code.offset(waiting, -1)),
                            code.or(state.get(1), counts),
                            code.select(counts, next, state.getLast()));
                })
                .getLast();
    }

    /** The threads share the work and do it at once, so waiting for the event is only a barrier. */
    private static List<Value> copy(Step step, Team team) {
        Code code = step.code;
        MemoryAccesses memory = step.translation.memory;
        TypedValue target = MemoryInstructions.writable(step, 1);
        TypedValue source = step.pointer(2);
        DataType type = step.pointee(target.type());
        step.require(type.matches(step.pointee(source.type())), "the pointers point to different types");
        Value stride = step.integer(4, false);
        boolean gathers = target.type().storage() == StorageClass.LOCAL;
        MemoryAccesses.Access access = MemoryAccesses.Access.of(type);
        code.count(code.zeroExtend(team.index()), step.integer(3, false), code.zeroExtend(team.size()), i -> {
            Value spread = code.multiply(i, stride);
            memory.copy(
                    memory.advance(target, gathers ? i : spread, type.bytes),
                    access,
                    memory.advance(source, gathers ? spread : i, type.bytes),
                    access,
                    code.i64(type.bytes));
        });
        return step.operand(5, step.scalarType(Kind.EVENT)).leaves();
    }
}
