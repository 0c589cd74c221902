package dev.merapi.internal.spirv.instruction;

import dev.merapi.internal.ir.Op;
import dev.merapi.internal.ir.Value;
import dev.merapi.internal.spirv.module.DataType;
import dev.merapi.internal.spirv.module.DataType.Kind;
import dev.merapi.internal.spirv.translate.Step;
import dev.merapi.internal.spirv.value.Code;
import dev.merapi.internal.spirv.value.Numbers;
import dev.merapi.internal.spirv.value.ThreadIndices;
import dev.merapi.internal.spirv.value.TypedValue;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** The non-uniform votes, ballots and shuffles of a subgroup. */
public final class LaneInstructions {
    private LaneInstructions() {}

    public static List<Value> translate(Step step) {
        Code code = step.code;
        Team warp = Team.warp(step);
        ThreadIndices geometry = step.translation.geometry;
        Value lane = warp.index();
        return switch (step.opcode) {
            case GROUP_NON_UNIFORM_ELECT -> truth(step, code.equal(lane, firstLive(code, warp)));
            case GROUP_NON_UNIFORM_ALL -> truth(step, code.equal(warp.ballot(code.not(vote(step))), 0));
            case GROUP_NON_UNIFORM_ANY -> truth(step, code.not(code.equal(warp.ballot(vote(step)), 0)));
            case GROUP_NON_UNIFORM_ALL_EQUAL -> truth(step, code.equal(warp.ballot(differsFromFirst(step, warp)), 0));
            case GROUP_NON_UNIFORM_BROADCAST, GROUP_NON_UNIFORM_SHUFFLE -> warp.read(exchanged(step, 1), step.index(2));
            case GROUP_NON_UNIFORM_BROADCAST_FIRST -> warp.read(exchanged(step, 1), firstLive(code, warp));
            case GROUP_NON_UNIFORM_SHUFFLE_XOR -> warp.read(exchanged(step, 1), code.xor(lane, step.index(2)));
            case GROUP_NON_UNIFORM_SHUFFLE_UP -> warp.read(exchanged(step, 1), code.subtract(lane, step.index(2)));
            case GROUP_NON_UNIFORM_SHUFFLE_DOWN -> warp.read(exchanged(step, 1), code.add(lane, step.index(2)));
            case GROUP_NON_UNIFORM_BALLOT -> {
                requireMask(step, step.type());
                yield geometry.maskWords(warp.ballot(vote(step)));
            }
            case GROUP_NON_UNIFORM_INVERSE_BALLOT -> truth(step, bit(code, mask(step, 1), lane));
            case GROUP_NON_UNIFORM_BALLOT_BIT_EXTRACT -> truth(step, bit(code, mask(step, 1), step.index(2)));
            case GROUP_NON_UNIFORM_BALLOT_BIT_COUNT -> {
                Value counted = switch (step.literal(1)) {
                    case 0 -> code.i64(-1); // Reduce
                    case 1 -> code.or(geometry.lanesBefore(), geometry.ownLane()); // InclusiveScan
                    case 2 -> geometry.lanesBefore(); // ExclusiveScan
                    default -> throw step.in.invalid("the group operation is unknown");
                };
                yield number(step, code.unary(Op.Unary.BIT_COUNT, code.and(mask(step, 2), counted)));
            }
            case GROUP_NON_UNIFORM_BALLOT_FIND_LSB -> number(step, code.unary(Op.Unary.TRAILING_ZEROS, mask(step, 1)));
            case GROUP_NON_UNIFORM_BALLOT_FIND_MSB ->
                number(step, code.subtract(code.i32(63), code.unary(Op.Unary.LEADING_ZEROS, mask(step, 1))));
            default -> throw new AssertionError(step.in);
        };
    }

    /** An operand of the result's type that can pass between threads. */
    static TypedValue exchanged(Step step, int index) {
        return exchangeable(step, step.operand(index, step.type()));
    }

    private static TypedValue exchangeable(Step step, TypedValue operand) {
        step.require(!operand.type().scalar().isComposite(), "the value is no scalar or vector");
        return operand;
    }

    private static Value differsFromFirst(Step step, Team warp) {
        Code code = step.code;
        TypedValue own = exchangeable(step, step.operand(1));
        TypedValue first = new TypedValue(own.type(), warp.read(own, firstLive(code, warp)));
        UnaryOperator<Value> comparable =
                x -> own.type().holds(Kind.FLOAT) ? Numbers.widen(code, own.type(), x) : Numbers.toBits(code, x);
        List<Value> same = IntStream.range(0, own.leaves().size())
                .mapToObj(i -> code.equal(comparable.apply(own.lane(i)), comparable.apply(first.lane(i))))
                .toList();
        return code.not(Code.fold(same, code::and));
    }

    private static Value firstLive(Code code, Team warp) {
        return code.unary(Op.Unary.TRAILING_ZEROS, warp.ballot(code.bool(true)));
    }

    private static Value vote(Step step) {
        return step.scalar(1, Kind.BOOL).scalar();
    }

    private static List<Value> truth(Step step, Value value) {
        step.scalarType(Kind.BOOL);
        return List.of(value);
    }

    private static List<Value> number(Step step, Value value) {
        return List.of(Numbers.fromBits(step.code, step.scalarType(Kind.INTEGER), value));
    }

    private static void requireMask(Step step, DataType type) {
        step.require(
                type.holds(Kind.INTEGER) && type.lanes() == 4 && type.bits() == 32,
                "a ballot is a vector of four 32-bit integers");
    }

    /** The bits of a ballot that stand for lanes of this warp. */
    private static Value mask(Step step, int index) {
        Code code = step.code;
        TypedValue words = step.operand(index);
        requireMask(step, words.type());
        Value mask = code.or(code.zeroExtend(words.lane(0)), code.shiftLeft(code.zeroExtend(words.lane(1)), 32));
        return code.and(mask, step.translation.geometry.allLanes());
    }

    private static Value bit(Code code, Value mask, Value index) {
        return code.equal(code.and(code.binary(Op.Binary.UNSIGNED_SHIFT_RIGHT, mask, index), 1), 1);
    }
}
