package dev.merapi.internal.emit.lanes.value;

import dev.merapi.internal.emit.lanes.work.Work;
import dev.merapi.internal.ir.Folding;
import dev.merapi.internal.ir.Op;
import dev.merapi.internal.ir.Value;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Does a group's arithmetic by {@link Strides} where it can, and finds the true values where a stride turns out not to hold. */
public final class EvenValues {
    /** A value in doubt is computed anew from its operands, which may be in doubt too. */
    private static final int DEEPEST_DOUBT = 10;

    private final LaneBuilder out;
    private final PerLane perLane;
    private final Strides strides;
    private final Set<Value> trusted;

    /** @param trusted the instructions whose steps are known to hold */
    public EvenValues(Work work, LaneBuilder out, PerLane perLane, Set<Value> trusted) {
        this.out = out;
        this.perLane = perLane;
        this.trusted = trusted;
        strides = new Strides(out, work.local, out.i32(out.unit.lanes() - 1), out.unit.lanes());
    }

    /** The result of an instruction of {@link Op.Lanewise} for the lanes of a set, or null if it takes vectors. */
    public @Nullable LaneValue apply(Value source, List<LaneValue> operands, Value lanes) {
        List<LaneValue.Affine> in = new ArrayList<>();
        Set<@Nullable Value> ranks = new HashSet<>();
        Value holds = out.bool(true);
        int depth = 0;
        for (LaneValue operand : operands) {
            if (!(operand instanceof LaneValue.Affine affine)) return null;
            in.add(affine);
            if (affine.stride() != 0) ranks.add(affine.ranks());
            LaneValue.Doubt doubt = affine.doubt();
            if (doubt == null) continue;
            holds = out.both(holds, doubt.holds());
            depth = Math.max(depth, doubt.depth());
        }
        Value first = out.emit(
                source.op(),
                source.type(),
                in.stream().map(LaneValue.Affine::base).toArray(Value[]::new));
        if (operands.stream().allMatch(LaneValue::isUniform)) return LaneValue.uniform(first);
        Strides.Step step = ranks.size() < 2 && depth < DEEPEST_DOUBT ? strides.stepOf(source, in) : null;
        if (step == null) return null;
        if (!trusted.contains(source)) holds = out.both(holds, step.holds());
        boolean sure = holds.isConstant() && holds.bits() != 0;
        if (source.op() instanceof Op.Compare compare) {
            LaneValue usual = LaneValue.uniform(compare.isUnsigned() ? out.bool(true) : first);
            return sure ? usual : compare(source, in, holds, usual, lanes);
        }
        long stride = Folding.normalize(source.type(), step.stride());
        return new LaneValue.Affine(
                first,
                stride,
                stride == 0 ? null : ranks.iterator().next(),
                sure ? null : new LaneValue.Doubt(holds, source, operands, depth + 1));
    }

    /** Most groups are far from a bound or a border. What fits one vector compares as cheaply there. */
    private @Nullable LaneValue compare(
            Value source, List<LaneValue.Affine> in, Value agree, LaneValue usual, Value lanes) {
        if (in.stream().allMatch(LaneValue.Affine::isPlain)
                && out.unit.partsOf(in.getFirst().type()) == 1) return null;
        return new LaneValue.Flags(out.usually(
                agree, new Widening(out, perLane).set(usual), () -> exactly(source, in.get(0), in.get(1), lanes)));
    }

    private Value exactly(Value source, LaneValue.Affine a, LaneValue.Affine b, Value lanes) {
        PerLane.Reader each = perLane.reader(source, List.of(a, b));
        Value even = a.ranks() == null && b.ranks() == null ? out.both(a.holds(out), b.holds(out)) : out.bool(false);
        return perLane.call(in -> in.either(
                        even,
                        () -> new Widening(in, perLane)
                                .compare((Op.Compare) source.op(), a.with(a.pieces()), b.with(b.pieces()))
                                .pieces(),
                        () -> PerLane.where(in, lanes, each)))
                .getFirst();
    }
}
