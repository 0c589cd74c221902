package dev.merapi.internal.emit.lanes;

import dev.merapi.internal.emit.lanes.value.LaneBuilder;
import dev.merapi.internal.emit.lanes.value.LaneValue;
import dev.merapi.internal.emit.lanes.value.Strides;
import dev.merapi.internal.emit.lanes.work.Work;
import dev.merapi.internal.ir.Block;
import dev.merapi.internal.ir.Dominators;
import dev.merapi.internal.ir.Edge;
import dev.merapi.internal.ir.Folding;
import dev.merapi.internal.ir.Loops;
import dev.merapi.internal.ir.Op;
import dev.merapi.internal.ir.Terminator;
import dev.merapi.internal.ir.Type;
import dev.merapi.internal.ir.Value;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Finds out for a whole run of groups that no index wraps, fails its check or meets a border. A small kernel spends more on asking that
 * for each group than on its work, and so has fewer loads under way than the memory needs.
 */
final class Probe {
    /** Beside more work than this, the questions cost little. */
    private static final int MAX_INSTRUCTIONS = 250;

    private static final int LONGEST_RUN = 1 << 14;

    private final Work work;

    /** The instructions whose steps it asks about. They depend on nothing but the lane. */
    private final Set<Value> asked = new HashSet<>();

    Probe(Work work) {
        this.work = work;
    }

    /** Whether a second version of the work, for such runs, would pay. */
    boolean pays(LaneBuilder scrap) {
        List<Block> blocks =
                work.code.blocks().stream().filter(block -> !work.inTail(block)).toList();
        List<Value> instructions = blocks.stream()
                .flatMap(block -> block.body().stream())
                .filter(value -> !value.isFree())
                .toList();
        if (instructions.size() > MAX_INSTRUCTIONS
                || instructions.stream().anyMatch(value -> value.effects().converges())
                || new Loops(new Dominators(work.code)).all().stream().anyMatch(loop -> !work.inTail(loop.header())))
            return false;
        Value any = scrap.emit(new Op.Bounded(LONGEST_RUN), Type.I32, work.first);
        return !holds(scrap, any, any).isConstant();
    }

    Set<Value> trusted() {
        return asked;
    }

    /**
     * Gives how many of so many lanes from a group's first on may trust their steps: a multiple of the group's, and maybe none. If not
     * all may, it tries without the last group, where a row's border is.
     */
    Value run(LaneBuilder out, Value first, Value lanesLeft) {
        int lanes = out.unit.lanes();
        Block head = new Block();
        Block ask = new Block();
        Block failed = new Block();
        Block done = new Block();
        Value whole =
                out.binary(Op.Binary.AND, out.binary(Op.Binary.MIN, lanesLeft, out.i32(LONGEST_RUN)), out.i32(-lanes));
        Value length = out.parameter(head, Type.I32);
        out.jump(head, whole);
        out.moveTo(head);
        Value fewest = out.binary(Op.Binary.MAX, out.offset(whole, -lanes), out.i32(lanes));
        out.block()
                .terminate(new Terminator.Branch(
                        out.compare(Op.Compare.LESS, length, fewest), new Edge(done, out.i32(0)), new Edge(ask)));
        out.moveTo(ask);
        Value holds = holds(out, first, out.offset(length, -1));
        out.block().terminate(new Terminator.Branch(holds, new Edge(done, length), new Edge(failed)));
        out.moveTo(failed);
        out.jump(head, out.offset(length, -lanes));
        out.moveTo(done);
        return out.parameter(done, Type.I32);
    }

    /** No such instruction traps, so it may ask about those that the lanes would not come to. */
    private Value holds(LaneBuilder out, Value firstLane, Value lastLane) {
        Strides strides = new Strides(out, work.local, lastLane, LONGEST_RUN);
        Set<Value> own = new HashSet<>();
        Map<Value, LaneValue.Affine> forms = new HashMap<>(Map.of(work.first, LaneValue.uniform(firstLane)));
        Value all = out.bool(true);
        for (Block block : work.code.blocks()) {
            own.addAll(block.parameters());
            own.addAll(block.body());
            for (Value value : work.inTail(block) ? List.<Value>of() : block.body()) {
                if (value.isFree()) forms.put(value, GroupValues.formOfFree(out, value));
                if (!(value.op() instanceof Op.Lanewise)
                        || value.operands().stream().anyMatch(each -> own.contains(each) && !forms.containsKey(each)))
                    continue;
                List<LaneValue.Affine> in = value.operands().stream()
                        .map(each -> forms.getOrDefault(each, LaneValue.uniform(each)))
                        .toList();
                Strides.Step step = in.stream().allMatch(LaneValue::isUniform)
                        ? new Strides.Step(0, out.bool(true))
                        : strides.stepOf(value, in);
                if (step == null) continue;
                Value first = out.emit(
                        value.op(),
                        value.type(),
                        in.stream().map(LaneValue.Affine::base).toArray(Value[]::new));
                forms.put(
                        value, new LaneValue.Affine(first, Folding.normalize(value.type(), step.stride()), null, null));
                asked.add(value);
                all = out.both(all, step.holds());
            }
        }
        return all;
    }
}
