package dev.merapi.internal.emit.lanes;

import dev.merapi.internal.emit.lanes.value.LaneBuilder;
import dev.merapi.internal.emit.lanes.value.LaneValue;
import dev.merapi.internal.emit.lanes.value.PerLane;
import dev.merapi.internal.emit.lanes.work.Expansions;
import dev.merapi.internal.emit.lanes.work.NativeSpaces;
import dev.merapi.internal.emit.lanes.work.Work;
import dev.merapi.internal.ir.Block;
import dev.merapi.internal.ir.Edge;
import dev.merapi.internal.ir.Op;
import dev.merapi.internal.ir.Terminator;
import dev.merapi.internal.ir.Type;
import dev.merapi.internal.ir.Value;
import dev.merapi.internal.ir.pass.simplify.Rewriting;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Writes the code that runs groups through a {@link Work} whose tail is settled. */
final class GroupWriter {
    /** Makes what the next group starts from. */
    interface Handover {
        List<LaneValue> next(LaneBuilder out, Value lanes, List<LaneValue> before, List<LaneValue> after);
    }

    /** Code that is open at its end, and the values that the last group has handed on. */
    record Written(LaneBuilder out, List<LaneValue> carried) {}

    /** No lane has a higher number. */
    private static final int MOST_LANES = 1 << 30;

    private final Vectorizer vectorizer;
    private final Work work;
    private final Value own;
    private final Nesting nesting;
    private final Linearizer.Lessons lessons = new Linearizer.Lessons();

    /** @param own the address of the groups' own memory */
    GroupWriter(Vectorizer vectorizer, Work work, Vectorizer.Added added, Value own) {
        this.vectorizer = vectorizer;
        this.work = work;
        this.own = own;
        work.checkTail();
        Rewriting.apply(work.code, block -> !work.inTail(block), new Expansions());
        Rewriting.apply(
                work.code,
                _ -> true,
                new NativeSpaces(work, vectorizer.unit.lanes(), added.tables(), added.shared(), own));
        nesting = new Nesting(work);
    }

    /** One group, of the lanes from {@code first} that lie before {@code end}. */
    LaneBuilder one(Value first, Value end) {
        return untilSettled(out ->
                        group(out, first, out.first(out.binary(Op.Binary.SUBTRACT, end, first)), List.of(), Set.of()))
                .out();
    }

    /**
     * One group after another. Where a {@link Probe} pays, a tight loop takes those that need no questions.
     *
     * @param whole whether the lanes fill all groups
     */
    Written all(Value from, Value to, boolean whole, List<LaneValue> carried, Handover handover) {
        Probe probe = new Probe(work);
        boolean probes = probe.pays(builder());
        return untilSettled(out -> loop(out, from, to, carried, (first, state) -> {
            Value left = out.binary(Op.Binary.SUBTRACT, to, first);
            Supplier<Reached> general =
                    () -> step(out, first, whole ? out.all() : out.first(left), state, Set.of(), handover);
            if (!probes) return general.get();
            Value length = new PerLane(out)
                    .call(in -> List.of(probe.run(in, first, left)))
                    .getFirst();
            Value end = out.binary(Op.Binary.ADD, first, length);
            Supplier<Reached> trusting = () -> new Reached(
                    end,
                    loop(
                            out,
                            first,
                            end,
                            state,
                            (next, inner) -> step(out, next, out.all(), inner, probe.trusted(), handover)));
            return new Reached(first, state)
                    .with(out.either(
                            out.hasAny(length),
                            () -> trusting.get().pieces(),
                            () -> general.get().pieces()));
        }));
    }

    /** The next lane, and what it starts from. */
    private record Reached(Value lane, List<LaneValue> carried) {
        List<Value> pieces() {
            return Stream.concat(Stream.of(lane), carried.stream().flatMap(value -> value.pieces().stream()))
                    .toList();
        }

        Reached with(List<Value> pieces) {
            Iterator<Value> next = pieces.iterator();
            return new Reached(
                    next.next(),
                    carried.stream()
                            .map(value -> value.with(value.pieces().stream()
                                    .map(_ -> next.next())
                                    .toList()))
                            .toList());
        }
    }

    private static List<LaneValue> loop(
            LaneBuilder out,
            Value from,
            Value to,
            List<LaneValue> carried,
            BiFunction<Value, List<LaneValue>, Reached> trip) {
        Block head = new Block();
        Block body = new Block();
        Block after = new Block();
        out.groupLoops.add(head);
        Reached start = new Reached(from, carried);
        Reached top = start.with(start.pieces().stream()
                .map(piece -> out.parameter(head, piece.type()))
                .toList());
        out.block().terminate(new Terminator.Jump(new Edge(head, start.pieces())));
        out.moveTo(head);
        out.branch(out.compare(Op.Compare.LESS, top.lane(), to), body, after);
        out.moveTo(body);
        Edge back = new Edge(
                head,
                trip.apply(out.emit(new Op.Bounded(MOST_LANES), Type.I32, top.lane()), top.carried())
                        .pieces());
        out.block().terminate(new Terminator.Jump(back));
        out.moveTo(after);
        return top.carried();
    }

    private Reached step(
            LaneBuilder out, Value first, Value lanes, List<LaneValue> carried, Set<Value> trusted, Handover handover) {
        List<LaneValue> next = handover.next(out, lanes, carried, group(out, first, lanes, carried, trusted));
        return new Reached(out.offset(first, out.unit.lanes()), next);
    }

    private List<LaneValue> group(
            LaneBuilder out, Value first, Value lanes, List<LaneValue> carried, Set<Value> trusted) {
        return new Linearizer(work, nesting, lessons, out, new GroupValues(work, out, first, trusted))
                .write(lanes, carried);
    }

    private Written untilSettled(Function<LaneBuilder, List<LaneValue>> writer) {
        while (true) {
            int learnt = lessons.count();
            LaneBuilder out = builder();
            List<LaneValue> carried = writer.apply(out);
            if (lessons.count() > learnt) continue;
            work.remarks.addAll(out.remarks());
            return new Written(out, carried);
        }
    }

    private LaneBuilder builder() {
        return new LaneBuilder(
                vectorizer.unit, vectorizer.known, own, vectorizer.privateBytes * vectorizer.unit.lanes());
    }
}
