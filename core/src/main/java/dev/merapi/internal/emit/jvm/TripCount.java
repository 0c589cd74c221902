package dev.merapi.internal.emit.jvm;

import dev.merapi.internal.ir.Block;
import dev.merapi.internal.ir.Builder;
import dev.merapi.internal.ir.Edge;
import dev.merapi.internal.ir.Op;
import dev.merapi.internal.ir.Terminator;
import dev.merapi.internal.ir.Type;
import dev.merapi.internal.ir.Value;
import java.util.ArrayList;
import java.util.List;

/**
 * Makes an int count the trips of a strip. In a method of its own, HotSpot vectorises a loop over several streams only in
 * this form: the first index is visibly small, and each index is computed from the count after the loop's test.
 */
final class TripCount {
    private final LongLoop loop;
    private final Value first;

    /** Comes before the header, and has its parameters, but the count in the counter's place. */
    private final Block top = new Block();

    private final Value trip;

    private TripCount(LongLoop loop, Value first) {
        this.loop = loop;
        this.first = first;
        for (Value parameter : loop.header().parameters())
            top.addParameter(parameter.equals(loop.counter()) ? Type.I32 : parameter.type());
        trip = top.parameters().get(loop.counterIndex());
        top.terminate(new Terminator.Jump(edgeTo(loop.header(), top.parameters(), first)));
    }

    /**
     * Ends the prologue with a jump into the loop, which then stops at {@code end} or after {@code most} trips.
     *
     * @param blocks the loop's, and those that its exits lead to
     * @param start the header's first arguments
     */
    static void introduce(
            LongLoop loop, List<Block> blocks, Builder prologue, List<Value> start, Value end, Value most) {
        Value first = prologue.binary(Op.Binary.AND, start.get(loop.counterIndex()), prologue.i64(loop.mask()));
        Value left = prologue.binary(Op.Binary.MIN, prologue.binary(Op.Binary.SUBTRACT, end, first), most);
        TripCount count = new TripCount(loop, first);
        // The two tests give different answers only where the header is about to run again.
        List<Value> test = loop.test().operands();
        test.set(0, count.trip);
        test.set(1, prologue.cast(Type.I32, prologue.binary(Op.Binary.MAX, left, prologue.i64(0))));
        prologue.block().terminate(new Terminator.Jump(count.edgeTo(count.top, start, prologue.i32(0))));
        for (Block block : blocks) count.rewrite(block);
    }

    private void rewrite(Block block) {
        Builder head = new Builder(new Block());
        Value index = head.binary(Op.Binary.ADD, first, head.cast(Type.I64, trip));
        block.replaceReads(value -> value.equals(loop.counter()) ? index : value);
        block.replaceEdges(edge -> {
            if (!edge.target().equals(loop.header())) return edge;
            Builder out = new Builder(block);
            return edgeTo(top, edge.arguments(), out.binary(Op.Binary.ADD, trip, out.i32(1)));
        });
        if (block.reads().contains(index)) block.body().addAll(0, head.block().body());
    }

    private Edge edgeTo(Block target, List<Value> arguments, Value counter) {
        List<Value> changed = new ArrayList<>(arguments);
        changed.set(loop.counterIndex(), counter);
        return new Edge(target, changed);
    }
}
