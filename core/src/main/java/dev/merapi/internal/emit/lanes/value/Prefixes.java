package dev.merapi.internal.emit.lanes.value;

import dev.merapi.internal.ir.Builder;
import dev.merapi.internal.ir.Op;
import dev.merapi.internal.ir.Value;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;

/** Running totals over a group's lanes, of an operator for which neither order nor grouping matters. */
public record Prefixes(LaneBuilder out, Op.Binary op, Value start) {
    /** What changes no total that has the start in it. */
    public static Value neutral(Builder out, Op.Binary op, Value start) {
        return switch (op) {
            case ADD, XOR -> out.constant(start.type(), 0);
            case MULTIPLY -> out.constant(start.type(), 1);
            default -> start;
        };
    }

    /** Each lane's total has its own term if {@code inclusive}. A lane that is not running must have the neutral one. */
    public LaneValue of(List<Value> terms, boolean inclusive) {
        Value neutral = out.splat(neutral(out, op, start));
        Value before = out.splat(start);
        int lanes = before.type().lanes();
        List<Value> parts = new ArrayList<>();
        for (Value term : terms) {
            Value sums = term;
            for (int distance = 1; distance < lanes; distance *= 2)
                sums = out.binary(op, shifted(sums, distance, neutral), sums);
            parts.add(out.binary(op, before, inclusive ? sums : shifted(sums, 1, neutral)));
            before = out.binary(
                    op, before, out.emit(new Op.Permute(Collections.nCopies(lanes, lanes - 1)), sums.type(), sums));
        }
        return new LaneValue.Varying(parts);
    }

    private Value shifted(Value vector, int distance, Value fill) {
        int lanes = vector.type().lanes();
        List<Integer> sources = IntStream.range(0, lanes)
                .mapToObj(lane -> (lane - distance) & (lanes - 1))
                .toList();
        return out.select(
                out.mask(out.below(out.i32(distance)), start.type(), 0),
                fill,
                out.emit(new Op.Permute(sources), vector.type(), vector));
    }
}
