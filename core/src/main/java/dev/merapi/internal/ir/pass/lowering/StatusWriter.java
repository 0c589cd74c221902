package dev.merapi.internal.ir.pass.lowering;

import dev.merapi.internal.ir.Block;
import dev.merapi.internal.ir.Builder;
import dev.merapi.internal.ir.Op;
import dev.merapi.internal.ir.Terminator;
import dev.merapi.internal.ir.Type;
import dev.merapi.internal.ir.Value;
import dev.merapi.internal.kernel.AtomicKind;
import dev.merapi.internal.kernel.Coordinate;
import dev.merapi.internal.kernel.Scalar;
import dev.merapi.internal.kernel.Space;
import dev.merapi.internal.report.StatusBlock;
import java.util.List;

/** Builds the code by which one procedure reads and writes the {@link StatusBlock}, given its address and the launch's tag. */
record StatusWriter(Value status, Value tag) {
    /** A block that takes a site and its values, reports them if the fault is the first, and ends the thread. */
    Block reporter(int values) {
        Block start = new Block();
        Block claim = new Block();
        Block write = new Block();
        Block end = new Block();
        end.terminate(new Terminator.Abort());
        Value site = start.addParameter(Type.I32);
        Builder out = new Builder(start);
        Value slot = slot(out);
        Value flag = claim(out, slot);
        out.branch(isSet(out, flag), end, claim);
        out.moveTo(claim);
        Value before = out.emit(new Op.Atomic(Space.GLOBAL, AtomicKind.EXCHANGE), Type.I32, flag, out.i32(1));
        out.branch(out.compare(Op.Compare.EQUAL, before, out.i32(0)), write, end);
        out.moveTo(write);
        Value report = report(out);
        Value record = out.offset(indexed(out, report, slot, StatusBlock.RECORD_BYTES), StatusBlock.RECORDS);
        putSite(out, record, site, tag);
        for (int i = 0; i < 6; i++) {
            Value index = out.emit(
                    new Op.Position(i < 3 ? Coordinate.BLOCK_INDEX : Coordinate.THREAD_INDEX, i % 3), Type.I32);
            put(out, record, StatusBlock.PLACE + Integer.BYTES * i, index);
        }
        for (int i = 0; i < values; i++)
            put(out, record, StatusBlock.VALUES + Long.BYTES * i, start.addParameter(Type.I64));
        put(out, indexed(out, report, slot, Integer.BYTES), StatusBlock.FAULTED, out.i32(1));
        out.jump(end);
        return start;
    }

    /** Whether some thread of the operation has faulted. */
    Value isClaimed(Builder out) {
        return isSet(out, claim(out, slot(out)));
    }

    private static Value isSet(Builder out, Value address) {
        return out.compare(
                Op.Compare.NOT_EQUAL, out.emit(new Op.AtomicLoad(Space.GLOBAL), Type.I32, address), out.i32(0));
    }

    private Value slot(Builder out) {
        Value named = out.binary(Op.Binary.AND, tag, out.i32(StatusBlock.SLOT_MASK));
        Value replayed = out.load(Space.GLOBAL, Scalar.INT, out.offset(status, StatusBlock.REPLAY_SLOT));
        return out.select(out.compare(Op.Compare.EQUAL, named, out.i32(StatusBlock.REPLAYED)), replayed, named);
    }

    private Value claim(Builder out, Value slot) {
        return out.offset(indexed(out, status, slot, Integer.BYTES), StatusBlock.CLAIMS);
    }

    private static Value indexed(Builder out, Value base, Value index, int bytes) {
        return out.binary(
                Op.Binary.ADD, base, out.cast(Type.I64, out.binary(Op.Binary.MULTIPLY, index, out.i32(bytes))));
    }

    /** Leaves the builder in a new block. */
    void print(Builder out, int site, List<Value> values) {
        Block reserve = new Block();
        Block write = new Block();
        Block full = new Block();
        Block next = new Block();
        int bytes = Long.BYTES * (1 + values.size());
        Value lastStart = out.i32(StatusBlock.OUTPUT_BYTES - bytes);
        Value report = report(out);
        Value cursor = out.offset(status, StatusBlock.CURSOR);
        // Looking first keeps the cursor from growing until it wraps.
        Value seen = out.emit(new Op.AtomicLoad(Space.GLOBAL), Type.I32, cursor);
        put(out, report, StatusBlock.PRINTED, out.i32(1));
        out.branch(out.compare(Op.Compare.UNSIGNED_LESS_OR_EQUAL, seen, lastStart), reserve, full);
        out.moveTo(reserve);
        Value start = out.emit(new Op.Atomic(Space.GLOBAL, AtomicKind.ADD), Type.I32, cursor, out.i32(bytes));
        out.branch(out.compare(Op.Compare.UNSIGNED_LESS_OR_EQUAL, start, lastStart), write, full);
        out.moveTo(write);
        Value entry = out.offset(out.binary(Op.Binary.ADD, report, out.cast(Type.I64, start)), StatusBlock.HEAD_BYTES);
        // Printing outlasts its launch, so it names the slot that a replay really had.
        Value speaker = out.binary(Op.Binary.AND, tag, out.i32(~StatusBlock.SLOT_MASK));
        putSite(out, entry, out.i32(site), out.binary(Op.Binary.OR, speaker, slot(out)));
        for (int i = 0; i < values.size(); i++) put(out, entry, Long.BYTES * (1 + i), word(out, values.get(i)));
        out.jump(next);
        out.moveTo(full);
        put(out, report, StatusBlock.OVERFLOWED, out.i32(1));
        out.jump(next);
        out.moveTo(next);
    }

    private Value report(Builder out) {
        return out.load(Space.GLOBAL, Scalar.LONG, out.offset(status, StatusBlock.REPORT_ADDRESS));
    }

    private static void putSite(Builder out, Value address, Value site, Value tag) {
        put(out, address, 0, site);
        put(out, address, Integer.BYTES, tag);
    }

    private static void put(Builder out, Value base, int offset, Value value) {
        out.store(Space.GLOBAL, value.type().isWide() ? Scalar.LONG : Scalar.INT, out.offset(base, offset), value);
    }

    /** A value's raw bits, as {@link Op.Const} would hold them. */
    static Value word(Builder out, Value value) {
        if (value.type() == Type.BOOL) return out.select(value, out.i64(1), out.i64(0));
        Type integer = value.type().isWide() ? Type.I64 : Type.I32;
        return out.cast(Type.I64, value.type().isFloat() ? out.convert(Op.Convert.BITS, integer, value) : value);
    }
}
