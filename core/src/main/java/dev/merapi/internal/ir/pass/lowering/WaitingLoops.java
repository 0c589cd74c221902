package dev.merapi.internal.ir.pass.lowering;

import dev.merapi.internal.ir.Block;
import dev.merapi.internal.ir.Builder;
import dev.merapi.internal.ir.Dominators;
import dev.merapi.internal.ir.Edge;
import dev.merapi.internal.ir.Effects;
import dev.merapi.internal.ir.Loops;
import dev.merapi.internal.ir.Op;
import dev.merapi.internal.ir.Procedure;
import dev.merapi.internal.ir.Reachability;
import dev.merapi.internal.ir.Terminator;
import dev.merapi.internal.ir.Type;
import dev.merapi.internal.ir.Value;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/**
 * Makes each loop in which a thread may wait for another look now and then whether its operation has faulted, since the
 * other thread may be gone. {@link OpenLoops} do so too, since their data may be spoilt.
 */
public final class WaitingLoops {
    private static final int TRIPS_BETWEEN_LOOKS = 1024;

    private WaitingLoops() {}

    /**
     * What kinds of loop a kernel has.
     *
     * @param polls whether one may spin until memory changes
     * @param open whether one is among the {@link OpenLoops}
     */
    record Found(boolean polls, boolean open) {
        Found or(Found other) {
            return new Found(polls || other.polls, open || other.open);
        }
    }

    /** In a kernel whose threads all run to their end, only a loop that polls needs a guard, against others' faults. */
    public static Found guard(
            Procedure procedure, boolean mayFault, Function<Builder, Value> hasFaulted, Terminator giveUp) {
        Set<Value> used = new HashSet<>();
        Dominators graph = new Dominators(procedure);
        for (Block block : graph.blocks()) {
            for (Value value : block.body()) used.addAll(value.operands());
            for (Edge edge : block.terminator().edges()) used.addAll(edge.arguments());
            used.addAll(block.terminator().operands());
        }
        Set<Block> returning =
                Reachability.reaching(graph.blocks(), block -> block.terminator() instanceof Terminator.Return);
        List<Loops.Loop> all = new Loops(graph).all();
        List<Loops.Loop> open =
                all.stream().filter(loop -> OpenLoops.isOpen(loop, graph)).toList();
        boolean anyPolls = false;
        List<Loops.Loop> waiting = new ArrayList<>();
        for (Loops.Loop loop : all) {
            boolean waits = waits(loop, used) && !isCounted(loop, graph, returning);
            boolean polls = waits && polls(loop, used);
            anyPolls |= polls;
            if (polls || open.contains(loop) || (waits && (mayFault || !open.isEmpty()))) waiting.add(loop);
        }
        // Guarding moves a header's code to a new block, so all edges get their counts before any block is split.
        Map<Block, Value> counts = new LinkedHashMap<>();
        for (Loops.Loop loop : waiting) counts.put(loop.header(), countTrips(loop, graph));
        counts.forEach((header, count) -> look(header, count, hasFaulted, giveUp));
        return new Found(anyPolls, !open.isEmpty());
    }

    private static boolean waits(Loops.Loop loop, Set<Value> used) {
        for (Block block : loop.blocks()) {
            for (Value value : block.body()) {
                Effects effects = value.effects();
                if (effects.converges() || (effects.polls() && used.contains(value))) return true;
            }
        }
        return false;
    }

    /** A loop that retries an exchange with the value that it last saw ends by itself. One that wants a fixed value may not. */
    private static boolean polls(Loops.Loop loop, Set<Value> used) {
        for (Block block : loop.blocks()) {
            for (Value value : block.body()) {
                if (!value.effects().polls() || !used.contains(value)) continue;
                if (!(value.op() instanceof Op.CompareAndExchange) || isFixedIn(loop, value.operand(1))) return true;
            }
        }
        return false;
    }

    private static boolean isFixedIn(Loops.Loop loop, Value value) {
        return value.isConstant()
                || loop.blocks().stream()
                        .noneMatch(block -> block.parameters().contains(value)
                                || block.body().contains(value));
    }

    /** Whether every trip passes all of the loop's exits, and nothing that is read in the loop decides one. */
    private static boolean isCounted(Loops.Loop loop, Dominators graph, Set<Block> returning) {
        if (loop.latches().size() > 1) return false;
        Block latch = loop.latches().getFirst();
        Set<Value> inside = new HashSet<>();
        Deque<Value> open = new ArrayDeque<>();
        for (Block block : loop.blocks()) {
            inside.addAll(block.parameters());
            inside.addAll(block.body());
            for (Edge edge : block.terminator().edges()) {
                if (loop.contains(edge.target()) || !returning.contains(edge.target())) continue;
                if (!graph.dominates(block, latch)) return false;
                open.addAll(block.terminator().operands());
            }
        }
        List<Edge> back = latch.terminator().edges().stream()
                .filter(edge -> edge.target().equals(loop.header()))
                .toList();
        if (open.isEmpty() || back.size() > 1) return false;
        while (!open.isEmpty()) {
            Value value = open.pop();
            if (!inside.remove(value)) continue;
            int index = loop.header().parameters().indexOf(value);
            if (index >= 0) open.add(back.getFirst().arguments().get(index));
            else if (value.effects().isPure()) open.addAll(value.operands());
            else return false;
        }
        return true;
    }

    private static Value countTrips(Loops.Loop loop, Dominators graph) {
        Block header = loop.header();
        Value count = header.addParameter(Type.I32);
        for (Block source : new LinkedHashSet<>(graph.predecessors(header))) {
            Builder out = new Builder(source);
            Value next = loop.contains(source) ? out.offset(count, 1) : out.i32(1);
            source.terminate(source.terminator().map(UnaryOperator.identity(), edge -> {
                List<Value> arguments = new ArrayList<>(edge.arguments());
                if (edge.target().equals(header)) arguments.add(next);
                return new Edge(edge.target(), arguments);
            }));
        }
        return count;
    }

    private static void look(Block header, Value count, Function<Builder, Value> hasFaulted, Terminator giveUp) {
        Block body = new Block();
        body.body().addAll(header.body());
        body.terminate(header.terminator());
        header.body().clear();
        Block poll = new Block();
        Block abort = new Block();
        abort.terminate(giveUp);
        Builder out = new Builder(header);
        Value phase = out.binary(Op.Binary.AND, count, out.i32(TRIPS_BETWEEN_LOOKS - 1));
        out.branch(out.compare(Op.Compare.NOT_EQUAL, phase, out.i32(0)), body, poll);
        out.moveTo(poll);
        out.branch(hasFaulted.apply(out), abort, body);
    }
}
