package dev.merapi.internal.spirv.instruction;

import dev.merapi.internal.ir.Op;
import dev.merapi.internal.ir.Type;
import dev.merapi.internal.ir.Value;
import dev.merapi.internal.kernel.Scalar;
import dev.merapi.internal.kernel.Space;
import dev.merapi.internal.spirv.module.DataType;
import dev.merapi.internal.spirv.translate.Step;
import dev.merapi.internal.spirv.value.Code;
import dev.merapi.internal.spirv.value.Numbers;
import dev.merapi.internal.spirv.value.ThreadIndices;
import dev.merapi.internal.spirv.value.TypedValue;
import java.util.List;
import java.util.function.BinaryOperator;
import java.util.function.UnaryOperator;

/** The threads that do a group operation together: a block, through shared memory, or a warp, through shuffles. */
final class Team {
    private static final int WORKGROUP = 2;
    private static final int SUBGROUP = 3;
    /** The square root of the largest usual block. */
    private static final int RUN = 32;

    final boolean isWarp;
    private final Step step;
    private final Code code;
    private final ThreadIndices geometry;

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

    List<Value> read(TypedValue operand, Value from) {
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
        Slots slots = offer(bits);
        Value read = slots.get(Numbers.min(code, from, code.i32(geometry.mostThreads() - 1), false));
        barrier();
        return read;
    }

    /**
     * Each thread offers a value, and gets the combination, in order, of those of the threads up to {@code last}. No
     * barrier or shuffle stands in a loop, because OpenCL compilers for CPUs take very long over such loops.
     */
    Value fold(DataType type, Value value, Value last, BinaryOperator<Value> operator) {
        return isWarp ? foldWarp(type, value, last, operator) : foldBlock(type, value, last, operator);
    }

    /** Each round doubles how many lanes a partial result covers. */
    private Value foldWarp(DataType type, Value value, Value last, BinaryOperator<Value> operator) {
        Value partial = value;
        for (int distance = 1; distance < geometry.warpSize(); distance *= 2) {
            Value from = code.offset(index(), -distance);
            partial = code.select(code.isNegative(from), partial, operator.apply(read(type, partial, from), partial));
        }
        return read(type, partial, last);
    }

    /** One thread scans each run of slots in place; then each thread puts the totals of earlier runs before its slot. */
    private Value foldBlock(DataType type, Value value, Value last, BinaryOperator<Value> operator) {
        Slots slots = offer(Numbers.toBits(code, value));
        UnaryOperator<Value> get = slot -> Numbers.fromBits(code, type, slots.get(slot));
        Value first = code.multiply(index(), code.i32(RUN));
        code.count(
                code.offset(first, 1),
                Numbers.min(code, code.offset(first, RUN), size(), true),
                code.i32(1),
                slot -> slots.set(
                        slot, Numbers.toBits(code, operator.apply(get.apply(code.offset(slot, -1)), get.apply(slot)))));
        barrier();
        Value folded = code.loop(
                        List.of(code.and(last, -RUN), get.apply(last)),
                        state -> code.less(code.i32(0), state.getFirst()),
                        state -> List.of(
                                code.offset(state.getFirst(), -RUN),
                                operator.apply(get.apply(code.offset(state.getFirst(), -1)), state.getLast())))
                .getLast();
        barrier();
        return folded;
    }

    private Slots offer(Value bits) {
        Slots slots = new Slots(
                code,
                code.address(step.translation.exchange(step.in)),
                bits.type() == Type.I64 ? Scalar.LONG : Scalar.INT);
        slots.set(index(), bits);
        barrier();
        return slots;
    }

    /** Shared memory with an integer for each thread of the block. */
    private record Slots(Code code, Value base, Scalar scalar) {
        private Value address(Value slot) {
            return code.add(base, code.multiply(slot, code.i32(scalar.bytes())));
        }

        Value get(Value slot) {
            return code.load(Space.SHARED, scalar, address(slot));
        }

        void set(Value slot, Value bits) {
            code.store(Space.SHARED, scalar, address(slot), bits);
        }
    }
}
