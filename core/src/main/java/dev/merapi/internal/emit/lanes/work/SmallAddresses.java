package dev.merapi.internal.emit.lanes.work;

import dev.merapi.internal.emit.jvm.ProcessMemory;
import dev.merapi.internal.ir.Builder;
import dev.merapi.internal.ir.Effect;
import dev.merapi.internal.ir.Op;
import dev.merapi.internal.ir.Value;
import dev.merapi.internal.ir.pass.simplify.Rewriting;
import org.jspecify.annotations.Nullable;

/**
 * Shows HotSpot that each address lies within the segment through which all accesses go. It then drops that segment's check, which a group
 * would otherwise pay for each of its vectors.
 */
public final class SmallAddresses implements Rewriting.Rule {
    /** No memory lies below, so an address less this is not negative. */
    private static final long MOST_OFFSET = 1 << 16;

    @Override
    public @Nullable Value rewrite(Builder out, Value access) {
        if (access.effects().reaches().isEmpty() || access.effects().has(Effect.CALLS)) return null;
        Value base = access.operand(0);
        long offset = 0;
        while (base.op() == Op.Binary.ADD
                && base.operand(1).isConstant()
                && base.operand(1).bits() >= 0
                && base.operand(1).bits() < MOST_OFFSET - offset) {
            offset += base.operand(1).bits();
            base = base.operand(0);
        }
        access.operands()
                .set(0, out.offset(out.binary(Op.Binary.AND, base, out.i64(ProcessMemory.ADDRESS_MASK)), offset));
        return null;
    }
}
