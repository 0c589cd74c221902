package dev.merapi.internal.emit.lanes;

import dev.merapi.internal.emit.lanes.value.LaneBuilder;
import dev.merapi.internal.emit.lanes.value.LaneValue;
import dev.merapi.internal.emit.lanes.work.LaneRefusal;
import dev.merapi.internal.emit.lanes.work.Work;
import dev.merapi.internal.ir.Block;
import dev.merapi.internal.ir.Edge;
import dev.merapi.internal.ir.Loops;
import dev.merapi.internal.ir.Op;
import dev.merapi.internal.ir.Terminator;
import dev.merapi.internal.ir.Type;
import dev.merapi.internal.ir.Value;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * Writes the code that takes a group of lanes through a {@link Work}. Each block runs once, for all lanes that arrive at it, and is skipped
 * if none does. A loop runs while any lane is in it.
 *
 * <p>It first takes all loops to keep their lanes together and their parameters' strides. Where one does not, it notes that in its
 * {@link Lessons} and the code is of no use, so it is run until it learns nothing.
 */
final class Linearizer {
    /** What loops have turned out to do, by their headers and those blocks' parameters. */
    static final class Lessons {
        private final Set<Block> divergent = new HashSet<>();
        private final Set<Block> narrowing = new HashSet<>();
        private final Set<Value> varying = new HashSet<>();

        int count() {
            return divergent.size() + narrowing.size() + varying.size();
        }
    }

    /** A loop that is being written: the block where each trip starts, and the lanes there. */
    private record Circle(Block head, Arrival top) {}

    private final Work work;
    private final Nesting nesting;
    private final Lessons lessons;
    private final LaneBuilder out;
    private final GroupValues code;
    private final Object everyone = new Object();
    private final Map<Block, Circle> circles = new HashMap<>();

    /** Where the lanes that have entered the tail run it. */
    private final Block tailStart = new Block();

    /** The set of those lanes. */
    private Value entered;

    /** Counts the places where lanes leave the vector code. */
    private int departures;

    private int barriers;
    private int depth;

    /** False after the jump that ends a trip, until the code of other lanes goes on. */
    private boolean reachable = true;

    Linearizer(Work work, Nesting nesting, Lessons lessons, LaneBuilder out, GroupValues code) {
        this.work = work;
        this.nesting = nesting;
        this.lessons = lessons;
        this.out = out;
        this.code = code;
        entered = out.i64(0);
    }

    /** Takes a set that is not empty and the values of the work's parameters, and gives those of its end. */
    List<LaneValue> write(Value lanes, List<LaneValue> carried) {
        Arrival end = enter(work.code.entry(), new Arrival(out.bool(true), lanes, true, everyone, carried))
                .get(work.done);
        List<LaneValue> next = end == null
                ? carried
                : end.values().stream().map(code.widening::widen).toList();
        out.jump(tailStart, entered);
        out.moveTo(tailStart);
        Value all = out.parameter(tailStart, Type.I64);
        if (work.inTail(work.done))
            return code
                    .tail
                    .run(
                            all,
                            carried.stream()
                                    .map(each -> each.pieces().getFirst())
                                    .toList())
                    .stream()
                    .<LaneValue>map(LaneValue::uniform)
                    .toList();
        code.tail.run(all, List.of());
        return next;
    }

    /** Writes a block and all that lies within it, for lanes that are there. Gives the arrivals beyond. */
    private Map<Block, Arrival> enter(Block block, Arrival at) {
        int parameters = block.parameters().size();
        code.bind(
                nesting.survivorsAt(block),
                at.values().subList(parameters, at.values().size()));
        Arrival inside = new Arrival(
                out.bool(true), at.lanes(), true, at.party(), at.values().subList(0, parameters));
        Loops.Loop loop = nesting.headedBy(block);
        int before = departures;
        if (loop == null) return follow(nesting.within(block), body(block, inside), inside, before);
        return follow(nesting.after(loop), loop(loop, inside), inside, before);
    }

    private Map<Block, Arrival> follow(
            List<Block> blocks, Map<Block, Arrival> waiting, Arrival start, int departuresBefore) {
        for (Block block : blocks) {
            if (waiting.size() == 1) waiting.replaceAll((_, only) -> reunited(only, start, departuresBefore));
            Arrival next = waiting.remove(block);
            if (next != null) guarded(block, next).forEach((target, arrival) -> add(waiting, target, arrival));
        }
        if (waiting.size() == 1) waiting.replaceAll((_, only) -> reunited(only, start, departuresBefore));
        return waiting;
    }

    /** The only arrival has all lanes that started, but for those that have departed. */
    private Arrival reunited(Arrival only, Arrival start, int departuresBefore) {
        return departures == departuresBefore
                ? start.with(only.values())
                : new Arrival(only.any(), only.lanes(), only.exact(), start.party(), only.values());
    }

    private void add(Map<Block, Arrival> waiting, Block target, Arrival arrival) {
        waiting.merge(target, arrival, (first, second) -> first.meet(second, out, code.widening));
    }

    private Map<Block, Arrival> guarded(Block block, Arrival at) {
        if (at.any().isConstant() && at.any().bits() != 0) return enter(block, at);
        Block taken = new Block();
        Block skipped = new Block();
        out.branch(at.any(), taken, skipped);
        Bypass bypass = new Bypass(out, skipped);
        Value enteredBefore = entered;
        out.moveTo(taken);
        depth++;
        Map<Block, Arrival> beyond = enter(block, at);
        depth--;
        if (reachable) {
            entered = bypass.merge(entered, enteredBefore);
            beyond.replaceAll((_, arrival) -> bypass.pass(arrival, at));
            bypass.close();
        } else {
            reachable = true;
            entered = enteredBefore;
            out.moveTo(skipped);
        }
        return beyond;
    }

    private Map<Block, Arrival> body(Block block, Arrival at) {
        code.bind(block.parameters(), at.values());
        Arrival here = at;
        for (Value value : block.body()) {
            if (value.op() instanceof Op.Barrier) beforeBarrier(value, at);
            code.translate(value, at.lanes());
            if (depth == 0 && barriers == 0) code.tail.learn(value, code.formOf(value));
            // A loop that looks for faults may never end on the data that one has left, and this group's are not
            // reported yet.
            if (value.op() instanceof Op.AtomicLoad && depth > 0) here = part(at, code.tail.living(), at.party());
        }
        if (!here.equals(at)) departures++;
        Map<Block, Arrival> waiting = new LinkedHashMap<>();
        if (block.terminator() instanceof Terminator.Branch(Value condition, Edge ifTrue, Edge ifFalse)) {
            LaneValue test = code.formOf(condition);
            Value piece = test.pieces().getFirst();
            Arrival yes = test.isUniform() ? when(here, piece) : part(here, piece, new Object());
            Arrival no = test.isUniform()
                    ? when(here, out.unary(Op.Unary.NOT, piece))
                    : part(here, out.complement(piece), new Object());
            take(ifTrue, yes, waiting);
            take(ifFalse, no, waiting);
        } else {
            take(block.terminator().edges().getFirst(), here, waiting);
        }
        return waiting;
    }

    private Arrival when(Arrival all, Value condition) {
        return new Arrival(out.both(all.any(), condition), all.lanes(), false, all.party(), List.of());
    }

    private Arrival part(Arrival all, Value set, Object party) {
        Value lanes = out.both(all.lanes(), set);
        return new Arrival(out.hasAny(lanes), lanes, true, party, List.of());
    }

    private void take(Edge edge, Arrival lanes, Map<Block, Arrival> waiting) {
        Block target = edge.target();
        if (work.isEnd(target) || work.inTail(target)) {
            departures++;
            Value before = entered;
            if (!work.isEnd(target))
                entered = out.either(
                                lanes.any(),
                                () -> List.of(code.tail.enter(edge, lanes.lanes(), before, code::formOf)),
                                () -> List.of(before))
                        .getFirst();
            return;
        }
        Circle circle = circles.get(target);
        List<Value> brought = new ArrayList<>(edge.arguments());
        if (circle == null) brought.addAll(nesting.survivorsAt(target));
        Arrival arrival = lanes.with(brought.stream()
                .map(value -> code.widening.plain(code.formOf(value)))
                .toList());
        if (circle == null || lessons.divergent.contains(target)) {
            add(waiting, target, arrival);
            return;
        }
        if (!arrival.party().equals(circle.top().party())) lessons.divergent.add(target);
        out.block().terminate(new Terminator.Jump(new Edge(circle.head(), nextTrip(target, circle, arrival))));
        reachable = false;
    }

    private void beforeBarrier(Value barrier, Arrival at) {
        if (!at.party().equals(everyone) || code.tail.goodEntries() > 0) throw apartAt(barrier);
        barriers++;
        Block whole = new Block();
        out.block()
                .terminate(new Terminator.Branch(out.hasAny(entered), new Edge(tailStart, entered), new Edge(whole)));
        out.moveTo(whole);
        entered = out.i64(0);
    }

    private static LaneRefusal apartAt(Value barrier) {
        return new LaneRefusal(LaneRefusal.about(barrier, "threads may be apart at a barrier"));
    }

    private Map<Block, Arrival> loop(Loops.Loop loop, Arrival at) {
        Block header = loop.header();
        Block head = new Block();
        List<Value> first = new ArrayList<>();
        UnaryOperator<Value> changing = value -> {
            first.add(value);
            return out.parameter(head, value.type());
        };
        UnaryOperator<LaneValue> allChanging =
                value -> value.with(value.pieces().stream().map(changing).toList());
        entered = changing.apply(entered);
        Value lanes = lessons.narrowing.contains(header) ? changing.apply(at.lanes()) : at.lanes();
        List<LaneValue> values = new ArrayList<>();
        for (int i = 0; i < at.values().size(); i++) {
            LaneValue value = at.values().get(i);
            values.add(allChanging.apply(
                    lessons.varying.contains(header.parameters().get(i)) ? code.widening.widen(value) : value));
        }
        boolean divergent = lessons.divergent.contains(header);
        Map<Block, Arrival> gone = new LinkedHashMap<>();
        for (Block exit : divergent ? nesting.exitsOf(loop) : List.<Block>of()) {
            Value none = changing.apply(out.i64(0));
            List<LaneValue> brought = Stream.concat(exit.parameters().stream(), nesting.survivorsAt(exit).stream())
                    .map(value ->
                            allChanging.apply(code.widening.widen(LaneValue.uniform(out.constant(value.type(), 0)))))
                    .toList();
            gone.put(exit, new Arrival(out.bool(false), none, true, new Object(), brought));
        }
        out.block().terminate(new Terminator.Jump(new Edge(head, first)));
        out.moveTo(head);
        Circle circle = new Circle(head, new Arrival(at.any(), lanes, true, at.party(), values));
        circles.put(header, circle);
        int barriersBefore = barriers;
        int departuresBefore = departures;
        depth++;
        Map<Block, Arrival> waiting =
                follow(nesting.within(header), body(header, circle.top()), circle.top(), departuresBefore);
        depth--;
        circles.remove(header);
        if (barriers > barriersBefore && (divergent || code.tail.goodEntries() > 0))
            throw new LaneRefusal("threads may leave a loop with a barrier at different times");
        return divergent ? closeDivergent(header, circle, waiting, gone) : waiting;
    }

    /** The lanes that have left in earlier trips wait with those of this one, and the others go round again. */
    private Map<Block, Arrival> closeDivergent(
            Block header, Circle circle, Map<Block, Arrival> waiting, Map<Block, Arrival> gone) {
        Arrival again = Objects.requireNonNull(waiting.get(header));
        List<Value> next = nextTrip(header, circle, again);
        gone.replaceAll((exit, earlier) -> earlier.meet(Objects.requireNonNull(waiting.get(exit)), out, code.widening));
        gone.replaceAll((_, all) ->
                all.with(all.values().stream().map(code.widening::widen).toList()));
        for (Arrival all : gone.values()) {
            next.add(all.lanes());
            for (LaneValue value : all.values()) next.addAll(value.pieces());
        }
        Block after = new Block();
        out.block().terminate(new Terminator.Branch(again.any(), new Edge(circle.head(), next), new Edge(after)));
        out.moveTo(after);
        gone.replaceAll((_, all) -> new Arrival(out.hasAny(all.lanes()), all.lanes(), true, all.party(), all.values()));
        return gone;
    }

    /** The arguments for a loop's head, as far as all loops have them. */
    private List<Value> nextTrip(Block header, Circle circle, Arrival again) {
        List<Value> next = new ArrayList<>(List.of(entered));
        if (lessons.narrowing.contains(header)) next.add(again.lanes());
        else if (!again.lanes().equals(circle.top().lanes())) lessons.narrowing.add(header);
        for (int i = 0; i < again.values().size(); i++) {
            LaneValue value = again.values().get(i);
            if (!(circle.top().values().get(i) instanceof LaneValue.Affine expected))
                value = code.widening.widen(value);
            else if (!(value instanceof LaneValue.Affine affine) || affine.stride() != expected.stride())
                lessons.varying.add(header.parameters().get(i));
            next.addAll(value.pieces());
        }
        return next;
    }
}
