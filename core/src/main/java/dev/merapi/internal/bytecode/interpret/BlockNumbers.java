package dev.merapi.internal.bytecode.interpret;

import dev.merapi.internal.bytecode.value.Output;
import dev.merapi.internal.ir.Op;
import dev.merapi.internal.ir.Type;
import dev.merapi.internal.ir.Value;
import dev.merapi.internal.kernel.Coordinate;
import dev.merapi.internal.kernel.Intrinsics;
import org.jspecify.annotations.Nullable;

/** A thread's coordinates: the launch's own, unless {@link Intrinsics#numberBlocks} has made it a slice of a longer grid. */
public final class BlockNumbers {
    private record Slice(Value first, Value blocks) {}

    private @Nullable Slice slice;

    BlockNumbers() {}

    public void number(Value first, Value blocks) {
        slice = new Slice(first, blocks);
    }

    public Value coordinate(Output out, Coordinate coordinate, int axis) {
        Slice along = axis == 0 ? slice : null;
        if (along != null && coordinate == Coordinate.BLOCK_COUNT) return along.blocks;
        Value own = out.emit(new Op.Position(coordinate, axis), Type.I32);
        return along != null && coordinate == Coordinate.BLOCK_INDEX
                ? out.binary(Op.Binary.ADD, own, along.first)
                : own;
    }
}
