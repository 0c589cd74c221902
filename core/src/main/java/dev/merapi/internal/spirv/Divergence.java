package dev.merapi.internal.spirv;

import dev.merapi.internal.ir.Block;
import dev.merapi.internal.ir.Dominators;
import dev.merapi.internal.ir.Edge;
import dev.merapi.internal.ir.Loops;
import dev.merapi.internal.ir.Op;
import dev.merapi.internal.ir.Procedure;
import dev.merapi.internal.ir.Terminator;
import dev.merapi.internal.ir.Value;
import dev.merapi.internal.kernel.Coordinate;
import dev.merapi.internal.kernel.Space;
import dev.merapi.internal.spirv.module.Instruction;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Refuses a non-uniform instruction that the live lanes of a warp may not reach together. SPIR-V allows that, but the
 * IR's warp operations wait for every live lane. A lane with no collective operation ahead of it only goes on to end,
 * and so holds up nobody. All other collective operations are uniform in a valid module.
 */
final class Divergence {
    private final Dominators graph;
    private final Function<Value, @Nullable Instruction> nonUniform;
    /** The first collective operation of each block that has one. */
    private final Map<Block, Value> collectives = new HashMap<>();
    /** Lanes must be together at each collective operation, and at the start of each trip of a loop around one. */
    private final Set<Block> meetings = new HashSet<>();
    /** The blocks that lead to a collective operation, ranked by their distance from the nearest meeting. */
    private final Map<Block, Integer> rank = new HashMap<>();
    /** The blocks that lanes may pass at different times. */
    private final Set<Block> apart = new HashSet<>();

    private final Set<Value> varying = new HashSet<>();

    private Divergence(Procedure kernel, Function<Value, @Nullable Instruction> nonUniform) {
        this.nonUniform = nonUniform;
        graph = new Dominators(kernel);
        for (Block block : graph.blocks()) {
            for (Value value : block.body()) {
                if (value.effects().converges()) collectives.putIfAbsent(block, value);
            }
        }
        meetings.addAll(collectives.keySet());
        for (Loops.Loop loop : new Loops(graph).all()) {
            if (loop.blocks().stream().anyMatch(collectives::containsKey)) meetings.add(loop.header());
        }
        // Of two meetings the earlier is then taken first, so a refusal names the instruction under the branch.
        List<Block> nearestFirst = new ArrayList<>(graph.blocks().reversed());
        nearestFirst.retainAll(meetings);
        for (Block block : nearestFirst) rank.put(block, rank.size());
        for (int i = 0; i < nearestFirst.size(); i++) {
            for (Block earlier : graph.predecessors(nearestFirst.get(i))) {
                if (rank.putIfAbsent(earlier, rank.size()) == null) nearestFirst.add(earlier);
            }
        }
    }

    /**
     * Checks an optimized kernel.
     *
     * @param nonUniform gives the non-uniform instruction that a collective operation is part of, if any
     */
    static void check(Procedure kernel, Function<Value, @Nullable Instruction> nonUniform) {
        new Divergence(kernel, nonUniform).check();
    }

    private void check() {
        Set<Block> followed = new HashSet<>();
        int known;
        do {
            known = varying.size();
            for (Block block : graph.blocks()) {
                propagate(block);
                boolean splits =
                        block.terminator() instanceof Terminator.Branch branch && varying.contains(branch.condition());
                if (splits && !apart.contains(block) && followed.add(block)) follow(block);
            }
        } while (varying.size() > known);
    }

    private void propagate(Block block) {
        for (Value value : block.body()) {
            if (varies(value)) varying.add(value);
        }
        for (Edge edge : block.terminator().edges()) {
            for (int i = 0; i < edge.arguments().size(); i++) {
                if (varying.contains(edge.arguments().get(i)))
                    varying.add(edge.target().parameters().get(i));
            }
        }
    }

    /** Lanes that load from one address get one value, unless the kernel has a data race. */
    private boolean varies(Value value) {
        return switch (value.op()) {
            case Op.Position position -> position.coordinate() == Coordinate.THREAD_INDEX;
            case Op.LaneIndex _ -> true;

            case Op.Load load -> load.space() == Space.PRIVATE || varying.contains(value.operand(0));
            case Op.Shuffle _ -> varying.contains(value.operand(1));
            case Op.Ballot _ -> false;
            default -> !value.effects().isPure() || value.operands().stream().anyMatch(varying::contains);
        };
    }

    /**
     * Follows the paths from a branch on which lanes disagree, until one block is left. A block that all paths must pass
     * is nearer to a meeting than those before it, so taking the farthest first never steps over it. Once one path
     * comes to a meeting without the others, each is followed to its next collective operation.
     */
    private void follow(Block branch) {
        NavigableSet<Block> frontier =
                new TreeSet<>(Comparator.comparing(block -> Objects.requireNonNull(rank.get(block))));
        Set<Block> passed = new HashSet<>();
        Map<Value, Value> assigned = new HashMap<>();
        boolean missedMeeting = false;
        leave(branch, frontier, passed, assigned);
        while (frontier.size() > (missedMeeting ? 0 : 1)) {
            Block block = frontier.removeLast();
            missedMeeting |= meetings.contains(block);
            passed.add(block);
            Value collective = collectives.get(block);
            if (collective != null) {
                refuseIfNonUniform(collective);
            } else {
                apart.add(block);
                varying.addAll(block.parameters());
                leave(block, frontier, passed, assigned);
            }
        }
    }

    /** A parameter varies if two of the paths give it different values. */
    private void leave(Block block, Set<Block> frontier, Set<Block> passed, Map<Value, Value> assigned) {
        for (Edge edge : block.terminator().edges()) {
            if (!rank.containsKey(edge.target())) continue;
            if (!passed.contains(edge.target())) frontier.add(edge.target());
            for (int i = 0; i < edge.arguments().size(); i++) {
                Value parameter = edge.target().parameters().get(i);
                Value other = assigned.put(parameter, edge.arguments().get(i));
                if (other != null && !other.equals(edge.arguments().get(i))) varying.add(parameter);
            }
        }
    }

    private void refuseIfNonUniform(Value collective) {
        Instruction in = nonUniform.apply(collective);
        if (in != null) {
            throw in.unsupported("a non-uniform instruction under a branch that may differ between lanes, "
                    + "while the lanes that skip it go on to a group operation or a barrier,");
        }
    }
}
