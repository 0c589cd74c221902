package dev.merapi.internal.emit.lanes;

import dev.merapi.internal.emit.lanes.value.LaneBuilder;
import dev.merapi.internal.emit.lanes.value.LaneValue;
import dev.merapi.internal.emit.lanes.value.Widening;
import dev.merapi.internal.ir.Op;
import dev.merapi.internal.ir.Value;
import java.util.ArrayList;
import java.util.List;

/**
 * Lanes that have taken an edge, and wait for the code of its target.
 *
 * @param any a BOOL: whether there are such lanes
 * @param lanes their set, if there are any
 * @param exact whether that set is empty if there are none
 * @param party names some lanes that were together. All of those that still run are here, or none is. So of two arrivals of one party at
 *     most one has lanes, and what is uniform in both stays so where they meet
 * @param values for the target's parameters, and then for what it reads of a loop that they have left
 */
record Arrival(Value any, Value lanes, boolean exact, Object party, List<LaneValue> values) {
    /** The set, which is empty if there are no lanes. */
    Value set(LaneBuilder out) {
        return exact ? lanes : out.select(any, lanes, out.i64(0));
    }

    Arrival with(List<LaneValue> others) {
        return new Arrival(any, lanes, exact, party, others);
    }

    /** Both together. */
    Arrival meet(Arrival other, LaneBuilder out, Widening widening) {
        Value either = out.binary(Op.Binary.OR, any, other.any);
        boolean excludes = party.equals(other.party);
        LaneValue isOther = excludes ? LaneValue.uniform(other.any) : new LaneValue.Flags(other.set(out));
        List<LaneValue> merged = new ArrayList<>();
        for (int i = 0; i < values.size(); i++)
            merged.add(widening.select(isOther, other.values.get(i), values.get(i)));
        if (excludes)
            return new Arrival(either, out.select(other.any, other.lanes, lanes), exact && other.exact, party, merged);
        return new Arrival(
                either, out.binary(Op.Binary.OR, set(out), isOther.pieces().getFirst()), true, new Object(), merged);
    }
}
