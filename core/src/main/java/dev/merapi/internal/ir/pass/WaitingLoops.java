package dev.merapi.internal.ir.pass;

import dev.merapi.internal.ir.Block;
import dev.merapi.internal.ir.Builder;
import dev.merapi.internal.ir.Dominators;
import dev.merapi.internal.ir.Edge;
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
import java.util.function.UnaryOperator;

/**
 * Makes each loop in which a thread may wait for another look now and then whether the launch has faulted, since the
 * other thread may be gone.
 */
public final class WaitingLoops {
    private static final int TRIPS_BETWEEN_LOOKS = 1024;

    private WaitingLoops() {}

    /** Whether a loop may run until memory changes, as one that waits for the host does. Ask before lowering. */
    public static boolean pollsMemory(Procedure kernel) {
        return !find(new Dominators(kernel), false).isEmpty();
    }

    static void guard(Procedure kernel, Value status) {
        Dominators graph = new Dominators(kernel);
        // Guarding moves a header's code to a new block, so all edges get their counts before any block is split.
        Map<Block, Value> counts = new LinkedHashMap<>();
        for (Loops.Loop loop : find(graph, true)) counts.put(loop.header(), countTrips(loop, graph));
        counts.forEach((header, count) -> look(header, count, status));
    }

    private static List<Loops.Loop> find(Dominators graph, boolean collectivesWait) {
        Set<Value> used = new HashSet<>();
        for (Block block : graph.blocks()) {
            for (Value value : block.body()) used.addAll(value.operands());
            for (Edge edge : block.terminator().edges()) used.addAll(edge.arguments());
        }
        Set<Block> returning =
                Reachability.reaching(graph.blocks(), block -> block.terminator() instanceof Terminator.Return);
        List<Loops.Loop> waiting = new ArrayList<>();
        for (Loops.Loop loop : new Loops(graph).all()) {
            if (waits(loop, used, collectivesWait) && !isCounted(loop, graph, returning)) waiting.add(loop);
        }
        return waiting;
    }

    private static boolean waits(Loops.Loop loop, Set<Value> used, boolean collectivesWait) {
        for (Block block : loop.blocks()) {
            for (Value value : block.body()) {
                Op op = value.op();
                boolean atomic =
                        op instanceof Op.AtomicLoad || op instanceof Op.Atomic || op instanceof Op.CompareAndExchange;
                if ((collectivesWait && op instanceof Op.Collective) || (atomic && used.contains(value))) return true;
            }
        }
        return false;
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
            else if (value.op().isPure()) open.addAll(value.operands());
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

    private static void look(Block header, Value count, Value status) {
        Block body = new Block();
        body.body().addAll(header.body());
        body.terminate(header.terminator());
        header.body().clear();
        Block poll = new Block();
        Block abort = new Block();
        abort.terminate(new Terminator.Abort());
        Builder out = new Builder(header);
        Value phase = out.binary(Op.Binary.AND, count, out.i32(TRIPS_BETWEEN_LOOKS - 1));
        out.branch(out.compare(Op.Compare.NOT_EQUAL, phase, out.i32(0)), body, poll);
        out.moveTo(poll);
        out.branch(Reports.isClaimed(out, status), abort, body);
    }
}
