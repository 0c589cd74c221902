package dev.merapi.internal.emit.lanes;

import dev.merapi.internal.emit.lanes.value.LaneBuilder;
import dev.merapi.internal.emit.lanes.value.LaneValue;
import dev.merapi.internal.ir.Block;
import dev.merapi.internal.ir.Edge;
import dev.merapi.internal.ir.Terminator;
import dev.merapi.internal.ir.Value;
import java.util.ArrayList;
import java.util.List;

/** The meeting of some code with the way around it, which a group takes if it has no lanes for that code. */
final class Bypass {
    private final LaneBuilder out;
    private final Block skipped;
    private final int start;
    private final Block join = new Block();
    private final List<Value> ran = new ArrayList<>();
    private final List<Value> instead = new ArrayList<>();

    /** It is made before the code is written. */
    Bypass(LaneBuilder out, Block skipped) {
        this.out = out;
        this.skipped = skipped;
        this.start = out.now();
    }

    /** One value if the code has run, and another if it has not. */
    Value merge(Value value, Value otherwise) {
        if (value.equals(otherwise)) return value;
        ran.add(value);
        instead.add(otherwise);
        return out.parameter(join, value.type());
    }

    /** An arrival from within the code, which was run for the lanes of another. */
    Arrival pass(Arrival arrival, Arrival cause) {
        boolean certain = arrival.any().isConstant() && arrival.any().bits() != 0;
        Value any = certain ? cause.any() : merge(arrival.any(), out.bool(false));
        boolean exact = out.isOlder(arrival.lanes(), start)
                ? certain && cause.exact() && arrival.lanes().equals(cause.lanes())
                : arrival.exact();
        List<LaneValue> values = new ArrayList<>();
        for (LaneValue value : arrival.values())
            values.add(value.with(value.pieces().stream().map(this::pass).toList()));
        return new Arrival(any, pass(arrival.lanes()), exact, arrival.party(), values);
    }

    /** What the code defines is zero if it has not run. */
    private Value pass(Value value) {
        if (out.isOlder(value, start)) return value;
        Block here = out.block();
        out.moveTo(skipped);
        Value zero = out.constant(value.type().lane(), 0);
        if (value.type().isVector()) zero = out.splat(zero);
        out.moveTo(here);
        return merge(value, zero);
    }

    void close() {
        out.block().terminate(new Terminator.Jump(new Edge(join, ran)));
        skipped.terminate(new Terminator.Jump(new Edge(join, instead)));
        out.moveTo(join);
    }
}
