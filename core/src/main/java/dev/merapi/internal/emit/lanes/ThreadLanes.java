package dev.merapi.internal.emit.lanes;

import dev.merapi.internal.artifact.LaneCode;
import dev.merapi.internal.emit.lanes.value.LaneBuilder;
import dev.merapi.internal.emit.lanes.work.Work;
import dev.merapi.internal.ir.Block;
import dev.merapi.internal.ir.Builder;
import dev.merapi.internal.ir.Effect;
import dev.merapi.internal.ir.Op;
import dev.merapi.internal.ir.Procedure;
import dev.merapi.internal.ir.Terminator;
import dev.merapi.internal.ir.Type;
import dev.merapi.internal.ir.Value;
import dev.merapi.internal.ir.pass.simplify.Rewriting;
import dev.merapi.internal.kernel.AtomicKind;
import dev.merapi.internal.kernel.Coordinate;
import dev.merapi.internal.kernel.Scalar;
import dev.merapi.internal.kernel.Space;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A kernel whose threads along x become lanes. If they wait for each other, each thread of the new kernel is a group, so barriers stay
 * barriers. Otherwise each is a row, and runs the part of it that its arguments name.
 */
final class ThreadLanes implements Rewriting.Rule {
    private static final int MAX_BLOCK = 1024;

    private final Vectorizer vectorizer;
    private final Procedure kernel;
    private final int warpSize;
    private final Builder prologue = new Builder(new Block());
    private final Vectorizer.Added added;
    private final Value first = new Value(new Op.Parameter(), Type.I32, null);

    /** The row's number in its block, that of its first thread, and that of the block's last. */
    private final Value row;

    private final Value rowStart;
    private final Value lastThread;
    private boolean usesWarps;

    ThreadLanes(Vectorizer vectorizer, Procedure kernel, int warpSize) {
        this.vectorizer = vectorizer;
        this.kernel = kernel;
        this.warpSize = warpSize;
        Block entry = prologue.block();
        entry.parameters().addAll(kernel.parameters());
        kernel.parameters().clear();
        added = Vectorizer.Added.to(entry);
        Value height = position(Coordinate.BLOCK_SIZE, 1);
        row = plus(times(position(Coordinate.THREAD_INDEX, 2), height), position(Coordinate.THREAD_INDEX, 1));
        rowStart = times(row, added.width());
        lastThread = prologue.offset(times(times(position(Coordinate.BLOCK_SIZE, 2), height), added.width()), -1);
    }

    private Value position(Coordinate coordinate, int axis) {
        return prologue.emit(new Op.Position(coordinate, axis), Type.I32);
    }

    private Value times(Value a, Value b) {
        return prologue.binary(Op.Binary.MULTIPLY, a, b);
    }

    private Value plus(Value a, Value b) {
        return prologue.binary(Op.Binary.ADD, a, b);
    }

    Vectorizer.Result build() {
        Block last = new Block();
        last.terminate(new Terminator.Return(List.of()));
        for (Block block : kernel.blocks()) {
            if (block.terminator() instanceof Terminator.Return) new Builder(block).jump(last);
        }
        Work work = new Work(kernel.entry(), last, first);
        work.checkTail();
        Rewriting.apply(work.code, this);
        boolean waits = work.code.instructions().stream()
                .anyMatch(value -> value.effects().converges());
        Value inRow = prologue.emit(new Op.Bounded(MAX_BLOCK), Type.I32, position(Coordinate.THREAD_INDEX, 0));
        Value firstX = times(inRow, prologue.i32(vectorizer.unit.lanes()));
        Value number = plus(times(row, position(Coordinate.BLOCK_SIZE, 0)), inRow);
        Value own = plus(added.groups(), times(prologue.cast(Type.I64, number), added.pitch()));
        prologue.block().body().forEach(vectorizer.known::learn);
        GroupWriter writer = new GroupWriter(vectorizer, work, added, own);
        LaneBuilder out = waits
                ? writer.one(firstX, added.width())
                : writer.all(added.from(), added.to(), false, List.of(), (_, _, before, _) -> before)
                        .out();
        prologue.jump(out.start());
        out.returns();
        Vectorizer.Groups groups = usesWarps ? Vectorizer.Groups.WHOLE : Vectorizer.Groups.ANY;
        return new Vectorizer.Result(
                Procedure.kernel(kernel.name(), prologue.block()),
                out.unit,
                out.usedBytes(),
                groups,
                out.groupLoops,
                work.remarks);
    }

    @Override
    public @Nullable Value rewrite(Builder out, Value value) {
        usesWarps |= value.effects().has(Effect.CONVERGES_WARP);
        return switch (value.op()) {
            case Op.Position(Coordinate coordinate, int axis)
            when axis == 0 && coordinate == Coordinate.THREAD_INDEX -> x(out);
            case Op.Position(Coordinate coordinate, int axis)
            when axis == 0 && coordinate == Coordinate.BLOCK_SIZE -> added.width();
            case Op.LaneIndex _ -> inWarp(out, thread(out));
            case Op.Shuffle _ -> shuffle(out, value.operand(0), value.operand(1));
            case Op.Ballot _ -> ballot(out, value.operand(0));
            default -> null;
        };
    }

    private Value x(Builder out) {
        return out.binary(Op.Binary.ADD, first, out.emit(new Op.LaneIndex(), Type.I32));
    }

    private Value thread(Builder out) {
        return out.binary(Op.Binary.ADD, rowStart, x(out));
    }

    private Value firstThread(Builder out) {
        return out.binary(Op.Binary.ADD, rowStart, first);
    }

    private Value inWarp(Builder out, Value index) {
        return out.binary(Op.Binary.AND, index, out.i32(warpSize - 1));
    }

    /** A warp is several groups, which meet in the memory before the kernel's shared variables. */
    private static Value exchange(Builder out, Value index) {
        return out.offset(out.binary(Op.Binary.MULTIPLY, index, out.i32(Integer.BYTES)), -LaneCode.EXCHANGE_BYTES);
    }

    private Value shuffle(Builder out, Value offered, Value lane) {
        out.store(Space.SHARED, Scalar.INT, exchange(out, thread(out)), offered);
        Value warp = out.binary(Op.Binary.AND, firstThread(out), out.i32(-warpSize));
        return receive(
                out,
                exchange(
                        out,
                        out.binary(Op.Binary.MIN, out.binary(Op.Binary.ADD, warp, inWarp(out, lane)), lastThread)));
    }

    private Value ballot(Builder out, Value vote) {
        Value word =
                exchange(out, out.offset(out.binary(Op.Binary.DIVIDE, firstThread(out), out.i32(warpSize)), MAX_BLOCK));
        out.store(Space.SHARED, Scalar.INT, word, out.i32(0));
        out.emit(new Op.WarpBarrier(), Type.VOID);
        Value bit =
                out.binary(Op.Binary.SHIFT_LEFT, out.select(vote, out.i32(1), out.i32(0)), inWarp(out, thread(out)));
        out.emit(new Op.Atomic(Space.SHARED, AtomicKind.OR), Type.I32, word, bit);
        return out.convert(Op.Convert.ZERO_EXTEND, Type.I64, receive(out, word));
    }

    private static Value receive(Builder out, Value address) {
        out.emit(new Op.WarpBarrier(), Type.VOID);
        Value received = out.load(Space.SHARED, Scalar.INT, address);
        out.emit(new Op.WarpBarrier(), Type.VOID);
        return received;
    }
}
