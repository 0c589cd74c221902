package dev.merapi.internal.spirv;

import dev.merapi.internal.ir.Op;
import dev.merapi.internal.ir.Type;
import dev.merapi.internal.ir.Value;
import dev.merapi.internal.kernel.Scalar;
import dev.merapi.internal.kernel.Space;
import java.util.List;
import java.util.function.UnaryOperator;

/** The threads that do a group operation together: a block, through shared memory, or a warp, through shuffles. */
final class Team {
    private static final int WORKGROUP = 2;
    private static final int SUBGROUP = 3;

    final boolean isWarp;
    private final Step step;
    private final Code code;
    private final Geometry geometry;

    private Team(Step step, boolean isWarp) {
        this.step = step;
        this.isWarp = isWarp;
        code = step.code;
        geometry = step.translation.geometry;
    }

    /** The team that an operand names as the execution scope. */
    static Team of(Step step, int index) {
        long scope = step.constant(index);
        step.require(scope == WORKGROUP || scope == SUBGROUP, "the execution scope is neither Workgroup nor Subgroup");
        return new Team(step, scope == SUBGROUP);
    }

    /** The team of a non-uniform instruction. */
    static Team warp(Step step) {
        Team team = of(step, 0);
        step.require(team.isWarp, "the execution scope is not Subgroup");
        return team;
    }

    Value index() {
        return isWarp ? geometry.lane() : geometry.indexInBlock();
    }

    Value size() {
        return isWarp ? geometry.lanesInWarp() : geometry.threadsInBlock();
    }

    void barrier() {
        if (!isWarp) code.effect(new Op.Barrier());
        else if (geometry.warpSize() > 1) code.effect(new Op.WarpBarrier());
    }

    /** An I64 with a bit for each live lane of the warp where the condition holds. */
    Value ballot(Value condition) {
        return geometry.warpSize() == 1
                ? code.select(condition, code.i64(1), code.i64(0))
                : code.emit(new Op.Ballot(), Type.I64, condition);
    }

    /** Each thread offers a value, and gets that of the thread with the given index. */
    Value read(DataType type, Value value, Value from) {
        Value bits = Numbers.toBits(code, value);
        return Numbers.fromBits(code, type, isWarp ? shuffle(bits, from) : pass(bits, from));
    }

    List<Value> read(Operand operand, Value from) {
        return operand.leaves().stream()
                .map(lane -> read(operand.type(), lane, from))
                .toList();
    }

    private Value shuffle(Value bits, Value from) {
        if (geometry.warpSize() == 1) return bits;
        if (bits.type() == Type.I32) return code.emit(new Op.Shuffle(), Type.I32, bits, from);
        Value low = shuffle(code.cast(Type.I32, bits), from);
        Value high = shuffle(code.cast(Type.I32, code.shiftRight(bits, 32)), from);
        return code.or(code.zeroExtend(low), code.shiftLeft(code.zeroExtend(high), 32));
    }

    private Value pass(Value bits, Value from) {
        Scalar scalar = bits.type() == Type.I64 ? Scalar.LONG : Scalar.INT;
        Value slots = code.address(step.translation.exchange(step.in));
        Value last = code.i32(geometry.mostThreads() - 1);
        UnaryOperator<Value> slot = thread -> code.add(slots, code.multiply(thread, code.i32(scalar.bytes())));
        code.store(Space.SHARED, scalar, slot.apply(index()), bits);
        barrier();
        Value read = code.load(Space.SHARED, scalar, slot.apply(Numbers.min(code, from, last, false)));
        barrier();
        return read;
    }
}
