package dev.merapi.internal.emit.lanes.work;

import dev.merapi.internal.ir.Builder;
import dev.merapi.internal.ir.Effects;
import dev.merapi.internal.ir.Op;
import dev.merapi.internal.ir.Type;
import dev.merapi.internal.ir.Value;
import dev.merapi.internal.ir.pass.simplify.Rewriting;
import dev.merapi.internal.kernel.Space;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Moves shared, private and constant memory to native addresses, where one kind of vector access serves all. The lanes' private memory is
 * interleaved, so the same element of their arrays lies side by side.
 */
public final class NativeSpaces implements Rewriting.Rule {
    private final Work work;
    private final int lanes;
    private final Map<Space, Value> bases;

    /** The widest access to private memory. */
    private int grain;

    public NativeSpaces(Work work, int lanes, Value tables, Value shared, Value own) {
        this.work = work;
        this.lanes = lanes;
        this.bases = Map.of(Space.CONSTANT, tables, Space.SHARED, shared, Space.PRIVATE, own);
        for (Value value : work.code.instructions()) {
            if (value.effects().touches(Space.PRIVATE)) grain = Math.max(grain, bytesOf(value));
        }
    }

    private static int bytesOf(Value access) {
        return switch (access.op()) {
            case Op.Load load -> load.scalar().bytes();
            case Op.Store store -> store.scalar().bytes();
            default -> access.accessed().bytes();
        };
    }

    @Override
    public @Nullable Value rewrite(Builder out, Value value) {
        List<Effects.Reach> reaches = value.effects().reaches();
        Space space = reaches.isEmpty() ? Space.GLOBAL : reaches.getFirst().space();
        Value base = bases.get(space);
        if (base == null) return null;
        Value[] operands = value.operands().toArray(new Value[0]);
        Value offset = out.cast(Type.I64, space == Space.PRIVATE ? interleaved(out, value) : operands[0]);
        operands[0] = out.binary(Op.Binary.ADD, base, offset);
        Value moved = out.emit(inGlobal(value.op()), value.type(), operands);
        work.local.addAll(List.of(offset, moved));
        return moved;
    }

    private Value interleaved(Builder out, Value access) {
        Value place = access.operand(0);
        Value own = out.binary(Op.Binary.MULTIPLY, out.emit(new Op.LaneIndex(), Type.I32), out.i32(grain));
        if (bytesOf(access) < grain) {
            own = out.binary(Op.Binary.ADD, own, out.binary(Op.Binary.AND, place, out.i32(grain - 1)));
            place = out.binary(Op.Binary.AND, place, out.i32(-grain));
        }
        return out.binary(Op.Binary.ADD, out.binary(Op.Binary.MULTIPLY, place, out.i32(lanes)), own);
    }

    private static Op inGlobal(Op op) {
        return switch (op) {
            case Op.Load load -> new Op.Load(Space.GLOBAL, load.scalar());
            case Op.Store store -> new Op.Store(Space.GLOBAL, store.scalar());
            case Op.AtomicLoad _ -> new Op.AtomicLoad(Space.GLOBAL);
            case Op.AtomicStore _ -> new Op.AtomicStore(Space.GLOBAL);
            case Op.Atomic update -> new Op.Atomic(Space.GLOBAL, update.kind());
            case Op.CompareAndExchange _ -> new Op.CompareAndExchange(Space.GLOBAL);
            default -> throw new IllegalArgumentException(op + " is no access");
        };
    }
}
