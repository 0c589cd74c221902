package dev.merapi.internal.emit.lanes;

import dev.merapi.internal.emit.lanes.value.EvenValues;
import dev.merapi.internal.emit.lanes.value.LaneAccesses;
import dev.merapi.internal.emit.lanes.value.LaneBuilder;
import dev.merapi.internal.emit.lanes.value.LaneValue;
import dev.merapi.internal.emit.lanes.value.PerLane;
import dev.merapi.internal.emit.lanes.value.Prefixes;
import dev.merapi.internal.emit.lanes.value.RecordAccesses;
import dev.merapi.internal.emit.lanes.value.Widening;
import dev.merapi.internal.emit.lanes.work.Work;
import dev.merapi.internal.ir.Op;
import dev.merapi.internal.ir.Type;
import dev.merapi.internal.ir.Value;
import dev.merapi.internal.kernel.Scalar;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Translates a {@link Work}'s instructions for a set of lanes, and keeps what holds each value. */
final class GroupValues {
    final Widening widening;
    final ScalarTail tail;

    private final Work work;
    private final LaneBuilder out;
    private final PerLane perLane;
    private final EvenValues even;
    private final RecordAccesses fields;
    private final Map<Value, List<RecordAccesses.Field>> postponed = new HashMap<>();
    private final Set<Value> done = new HashSet<>();
    private final LaneAccesses accesses;
    private final Map<Value, LaneValue> forms = new HashMap<>();

    /**
     * @param first the number of the group's first lane
     * @param trusted the instructions whose steps are known to hold
     */
    GroupValues(Work work, LaneBuilder out, Value first, Set<Value> trusted) {
        this.work = work;
        this.out = out;
        fields = new RecordAccesses(work);
        perLane = new PerLane(out);
        widening = new Widening(out, perLane);
        even = new EvenValues(work, out, perLane, trusted);
        accesses = new LaneAccesses(out, perLane, widening);
        tail = new ScalarTail(work, out, perLane, widening, accesses);
        forms.put(work.first, LaneValue.uniform(first));
        tail.learn(work.first, LaneValue.uniform(first));
    }

    LaneValue formOf(Value value) {
        return value.isFree() ? formOfFree(out, value) : forms.getOrDefault(value, LaneValue.uniform(value));
    }

    static LaneValue.Affine formOfFree(LaneBuilder out, Value value) {
        if (value.op() instanceof Op.LaneIndex) return new LaneValue.Affine(out.i32(0), 1, null, null);
        return LaneValue.uniform(out.emit(value.op(), value.type()));
    }

    void bind(List<Value> values, List<LaneValue> held) {
        for (int i = 0; i < values.size(); i++) forms.put(values.get(i), held.get(i));
    }

    /** The first of a record's loads does the others too. */
    private void load(Value value, Scalar scalar, LaneValue address, Value lanes) {
        List<RecordAccesses.Field> found = fields.of(value, LaneAccesses.pitchOf(address, scalar));
        if (found.isEmpty()) {
            forms.put(value, accesses.load(value, scalar, address, lanes));
            return;
        }
        List<Value> loads = found.stream().map(RecordAccesses.Field::access).toList();
        bind(loads, accesses.load(found, (LaneValue.Affine) address, lanes));
        done.addAll(loads);
    }

    /** The last of a record's stores does the others too. */
    private void store(Value value, Scalar scalar, LaneValue address, LaneValue stored, Value lanes) {
        List<RecordAccesses.Field> record = postponed.get(value);
        if (record != null) {
            List<LaneValue> values = record.stream()
                    .map(field -> formOf(field.access().operand(1)))
                    .toList();
            accesses.store(
                    record, (LaneValue.Affine) formOf(record.getFirst().access().operand(0)), values, lanes);
            return;
        }
        List<RecordAccesses.Field> found = fields.of(value, LaneAccesses.pitchOf(address, scalar));
        if (found.isEmpty()) {
            accesses.store(value, scalar, address, stored, lanes);
            return;
        }
        for (RecordAccesses.Field field : found.subList(0, found.size() - 1)) done.add(field.access());
        postponed.put(found.getLast().access(), found);
    }

    /** @param lanes a set that is not empty */
    void translate(Value value, Value lanes) {
        if (value.isFree() || done.contains(value)) return;
        List<LaneValue> in = value.operands().stream().map(this::formOf).toList();
        switch (value.op()) {
            case Op.Lanewise _ -> {
                LaneValue cheap = even.apply(value, in, lanes);
                forms.put(value, cheap != null ? cheap : widening.apply(value, in, lanes));
            }
            case Op.Across.RANK ->
                forms.put(
                        value,
                        new LaneValue.Affine(
                                out.constant(value.type(), 0), 1, lanes.equals(out.all()) ? null : lanes, null));
            case Op.Prefix(Op.Binary op, boolean inclusive) -> {
                Value start = in.get(0).pieces().getFirst();
                LaneValue neutral = LaneValue.uniform(Prefixes.neutral(out, op, start));
                LaneValue terms = lanes.equals(out.all())
                        ? in.get(1)
                        : widening.select(new LaneValue.Flags(lanes), in.get(1), neutral);
                forms.put(value, new Prefixes(out, op, start).of(widening.parts(terms), inclusive));
            }
            case Op.Load load -> load(value, load.scalar(), in.getFirst(), lanes);
            case Op.Store store -> store(value, store.scalar(), in.get(0), in.get(1), lanes);
            case Op.AtomicLoad load
            when in.getFirst().isUniform() ->
                forms.put(
                        value,
                        LaneValue.uniform(out.emit(
                                load, value.type(), in.getFirst().pieces().getFirst())));
            case Op.AtomicLoad _ -> forms.put(value, perLane.collect(value.type(), lanes, perLane.reader(value, in)));
            case Op.Atomic _ -> accesses.update(value, in.get(0), in.get(1), lanes, work.local.contains(value));
            case Op.Barrier _, Op.WarpBarrier _ -> out.emit(value.op(), Type.VOID);
            case Op.Prefetch _, Op.Independent _ -> {}
            default -> throw new IllegalArgumentException(value.op() + " has no form in lanes");
        }
    }
}
