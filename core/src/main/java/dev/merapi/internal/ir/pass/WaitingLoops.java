package dev.merapi.internal.ir.pass;

import dev.merapi.internal.ir.Block;
import dev.merapi.internal.ir.Builder;
import dev.merapi.internal.ir.Dominators;
import dev.merapi.internal.ir.Edge;
import dev.merapi.internal.ir.Loops;
import dev.merapi.internal.ir.Op;
import dev.merapi.internal.ir.Procedure;
import dev.merapi.internal.ir.Terminator;
import dev.merapi.internal.ir.Type;
import dev.merapi.internal.ir.Value;
import java.util.ArrayList;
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
final class WaitingLoops {
    private static final int TRIPS_BETWEEN_LOOKS = 1024;

    private WaitingLoops() {}

    static void guard(Procedure kernel, Value status) {
        Set<Value> used = new HashSet<>();
        Dominators graph = new Dominators(kernel);
        for (Block block : graph.blocks()) {
            for (Value value : block.body()) used.addAll(value.operands());
            for (Edge edge : block.terminator().edges()) used.addAll(edge.arguments());
        }
        List<Loops.Loop> waiting = new ArrayList<>();
        for (Loops.Loop loop : new Loops(graph).all()) {
            if (waits(loop, used)) waiting.add(loop);
        }
        // Guarding moves a header's code to a new block, so all edges get their counts before any block is split.
        Map<Block, Value> counts = new LinkedHashMap<>();
        for (Loops.Loop loop : waiting) counts.put(loop.header(), countTrips(loop, graph));
        counts.forEach((header, count) -> look(header, count, status));
    }

    private static boolean waits(Loops.Loop loop, Set<Value> used) {
        for (Block block : loop.blocks()) {
            for (Value value : block.body()) {
                Op op = value.op();
                boolean atomic =
                        op instanceof Op.AtomicLoad || op instanceof Op.Atomic || op instanceof Op.CompareAndExchange;
                if (op instanceof Op.Collective || (atomic && used.contains(value))) return true;
            }
        }
        return false;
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
