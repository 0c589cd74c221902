package dev.merapi.internal.emit.lanes;

import dev.merapi.internal.artifact.LaneCode;
import dev.merapi.internal.emit.lanes.value.LaneBuilder;
import dev.merapi.internal.emit.lanes.value.LaneValue;
import dev.merapi.internal.emit.lanes.value.PerLane;
import dev.merapi.internal.emit.lanes.value.Prefixes;
import dev.merapi.internal.emit.lanes.value.VectorUnit;
import dev.merapi.internal.emit.lanes.value.Widening;
import dev.merapi.internal.emit.lanes.work.Recurrences;
import dev.merapi.internal.emit.lanes.work.Work;
import dev.merapi.internal.ir.Block;
import dev.merapi.internal.ir.Builder;
import dev.merapi.internal.ir.Edge;
import dev.merapi.internal.ir.Op;
import dev.merapi.internal.ir.Procedure;
import dev.merapi.internal.ir.Reachability;
import dev.merapi.internal.ir.Terminator;
import dev.merapi.internal.ir.Type;
import dev.merapi.internal.ir.Value;
import dev.merapi.internal.ir.pass.simplify.Pruning;
import dev.merapi.internal.kernel.Scalar;
import dev.merapi.internal.kernel.Space;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A strip of an independent loop, whose trips become lanes. The new function has the strip's results. Of a long loop it runs only whole groups.
 *
 * <p>A strip's entry jumps to a block that has the count of trips in the counter's place, and that gives the loop's header the first index.
 * Its results are an exit, the bound, and the header's parameters before any others.
 */
final class TripLanes {
    /** Beside so many trips, those that fill no group cost little in the scalar form. */
    private static final int MANY_TRIPS = 4000;

    private final Vectorizer vectorizer;
    private final boolean whole;
    private final Procedure strip;
    private final int counter;
    private final Edge start;
    private final Block top;
    private final Value first = new Value(new Op.Parameter(), Type.I32, null);

    /** @param usualTrips those of the whole loop */
    TripLanes(Vectorizer vectorizer, Procedure strip, int counter, int usualTrips) {
        this.whole = usualTrips >= MANY_TRIPS;
        this.vectorizer = vectorizer;
        this.strip = strip;
        this.counter = counter;
        start = strip.entry().terminator().edges().getFirst();
        top = start.target();
    }

    Vectorizer.Result build() {
        VectorUnit unit = vectorizer.unit;
        Value firstIndex = top.terminator().edges().getFirst().arguments().get(counter);
        Value trip = top.parameters().get(counter);
        Value test = strip.instructions().stream()
                .filter(value ->
                        value.op() == Op.Compare.LESS && value.operand(0).equals(trip))
                .findFirst()
                .orElseThrow();
        Value trips = test.operand(1);
        Work work = work(test);
        List<Recurrences.Kind> kinds = Recurrences.of(work);
        Vectorizer.Added added = Vectorizer.Added.to(strip.entry());
        strip.entry().body().forEach(vectorizer.known::learn);
        LaneBuilder before = new LaneBuilder(unit, vectorizer.known, added.groups(), 0);
        new Builder(strip.entry()).jump(before.start());
        List<Value> given = withoutCounter(start.arguments());
        List<LaneValue> carried = IntStream.range(0, given.size())
                .mapToObj(i -> begin(before, kinds.get(i), given.get(i)))
                .toList();
        Value ownTrips = whole ? before.binary(Op.Binary.AND, trips, before.i32(-unit.lanes())) : trips;
        GroupWriter.Written groups = new GroupWriter(vectorizer, work, added, added.groups())
                .all(
                        before.i32(0),
                        ownTrips,
                        whole,
                        carried,
                        (in, lanes, old, made) -> IntStream.range(0, old.size())
                                .mapToObj(i -> next(in, kinds.get(i), lanes, old.get(i), made.get(i)))
                                .toList());
        LaneBuilder out = groups.out();
        before.jump(out.start());
        List<Value> results = new ArrayList<>();
        for (int i = 0; i < given.size(); i++)
            results.add(finish(out, kinds.get(i), given.get(i), groups.carried().get(i)));
        results.add(counter, out.binary(Op.Binary.ADD, firstIndex, out.cast(Type.I64, ownTrips)));
        results.addAll(0, List.of(out.i32(LaneCode.PAUSED), out.i64(0)));
        for (Type other :
                strip.results().subList(results.size(), strip.results().size())) results.add(out.constant(other, 0));
        out.block().terminate(new Terminator.Return(results));
        Vectorizer.Groups runs = !whole
                ? Vectorizer.Groups.ANY
                : needsSets(work, kinds) ? Vectorizer.Groups.WHOLE : Vectorizer.Groups.UNDIVIDED;
        return new Vectorizer.Result(strip, unit, out.usedBytes(), runs, out.groupLoops, work.remarks);
    }

    private boolean needsSets(Work work, List<Recurrences.Kind> kinds) {
        Pruning.run(strip);
        return work.inTail(work.done)
                || kinds.contains(new Recurrences.Count())
                || strip.instructions().stream()
                        .anyMatch(value -> value.op() instanceof Op.Call
                                || value.op() == Op.Across.TO_SET
                                || (value.op() == Op.Across.FROM_SET
                                        && !value.operand(0).isConstant()));
    }

    private List<Value> withoutCounter(List<Value> values) {
        List<Value> others = new ArrayList<>(values);
        others.remove(counter);
        return others;
    }

    /** One trip that is known to pass the loop's test. */
    private Work work(Value test) {
        Block last = new Block();
        Builder out = new Builder(new Block());
        List<Value> arguments = new ArrayList<>();
        for (Value parameter : withoutCounter(top.parameters())) {
            last.addParameter(parameter.type());
            arguments.add(out.block().addParameter(parameter.type()));
        }
        last.terminate(new Terminator.Return(List.copyOf(last.parameters())));
        Value passes = out.bool(true);
        for (Block block : Reachability.from(top, null)) {
            if (block.terminator() instanceof Terminator.Branch branch
                    && branch.condition().equals(test)) block.terminate(new Terminator.Jump(branch.ifTrue()));
            block.replaceReads(value -> value.equals(test) ? passes : value);
            block.replaceEdges(
                    edge -> edge.target().equals(top) ? new Edge(last, withoutCounter(edge.arguments())) : edge);
        }
        arguments.add(counter, out.binary(Op.Binary.ADD, first, out.emit(new Op.LaneIndex(), Type.I32)));
        out.block().terminate(new Terminator.Jump(new Edge(top, arguments)));
        return new Work(out.block(), last, first);
    }

    /** The value before the first group. A total takes in the given one at the end. */
    private static LaneValue begin(LaneBuilder out, Recurrences.Kind kind, Value given) {
        if (!(kind instanceof Recurrences.Total(Op.Binary op))) return LaneValue.uniform(given);
        return new LaneValue.Varying(
                Collections.nCopies(out.unit.partsOf(given.type()), out.splat(Prefixes.neutral(out, op, given))));
    }

    private static LaneValue next(LaneBuilder out, Recurrences.Kind kind, Value lanes, LaneValue old, LaneValue made) {
        return switch (kind) {
            case Recurrences.Count _ -> {
                Value passed =
                        out.unary(Op.Unary.BIT_COUNT, out.both(made.pieces().getFirst(), lanes));
                yield LaneValue.uniform(
                        out.binary(Op.Binary.ADD, old.pieces().getFirst(), out.cast(old.type(), passed)));
            }
            case Recurrences.Running _ -> {
                // Lanes beyond the last have added nothing.
                Value lastLane = out.i32(out.unit.lanes() - 1);
                yield LaneValue.uniform(new PerLane(out).reader(made).read(out, lastLane));
            }
            case Recurrences.Total _
            when !lanes.equals(out.all()) ->
                new Widening(out, new PerLane(out)).select(new LaneValue.Flags(lanes), made, old);
            case Recurrences.Total _, Recurrences.Serial _ -> made;
        };
    }

    private static Value finish(LaneBuilder out, Recurrences.Kind kind, Value given, LaneValue reached) {
        if (!(kind instanceof Recurrences.Total(Op.Binary op)))
            return reached.pieces().getFirst();
        Scalar scalar = given.type().scalar();
        Value vector =
                reached.pieces().stream().reduce((a, b) -> out.binary(op, a, b)).orElseThrow();
        Value cell = out.cell(given.type());
        out.store(Space.GLOBAL, scalar, cell, vector);
        PerLane.Reader totals = PerLane.reader(cell, scalar);
        return PerLane.fold(
                        out,
                        out.below(out.i32(vector.type().lanes())),
                        List.of(given),
                        (lane, total) -> List.of(out.binary(op, total.getFirst(), totals.read(out, lane))))
                .getFirst();
    }
}
