package dev.merapi.internal.ir;

import dev.merapi.internal.kernel.Coordinate;
import dev.merapi.internal.kernel.Space;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;

/** Finds the values on which the threads of a group may disagree, and the collective operations that they may not reach together. */
public final class Uniformity {
    /** Which threads should stay together. */
    public enum Group {
        /** The live lanes of a warp. A lane with no collective operation ahead only goes on to end, and holds up nobody. */
        LIVE_LANES,
        /** All threads of a block, whatever they read from memory. None may end before a collective operation, unless it aborts. */
        WHOLE_BLOCK,
        /** The same in a kernel with no data race, where threads that load from one address get one value. */
        RACE_FREE_BLOCK,
        /** The same where the block is one warp. */
        ONE_WARP,
        /** All threads of a launch. They never meet, so whatever depends on the path that a thread has taken varies. */
        WHOLE_GRID
    }

    private final Group group;
    private final Dominators graph;
    /** The first collective operation of each block that has one. */
    private final Map<Block, Value> collectives = new HashMap<>();
    /** Threads must be together at each collective operation, and at the start of each trip of a loop around one. */
    private final Set<Block> meetings = new HashSet<>();
    /** The blocks that lead to a collective operation, ranked by their distance from the nearest meeting. */
    private final Map<Block, Integer> rank = new HashMap<>();
    /** The blocks that threads may pass at different times. */
    private final Set<Block> apart = new HashSet<>();

    private final Set<Block> returning = new HashSet<>();

    private final Set<Value> varying = new HashSet<>();
    private final Set<Value> divergent = new LinkedHashSet<>();

    private Uniformity(Procedure kernel, Group group) {
        this.group = group;
        graph = new Dominators(kernel);
        for (Block block : graph.blocks()) {
            for (Value value : block.body()) {
                if (value.effects().converges()) collectives.putIfAbsent(block, value);
            }
        }
    }

    /** The collective operations at which the group may first be incomplete. If there are none, it is whole at all. */
    public static List<Value> divergentCollectives(Procedure kernel, Group group) {
        Uniformity analysis = new Uniformity(kernel, group);
        if (analysis.collectives.isEmpty()) return List.of();
        analysis.returning.addAll(Reachability.reaching(
                analysis.graph.blocks(), block -> block.terminator() instanceof Terminator.Return));
        analysis.rankBlocks();
        analysis.solve();
        return List.copyOf(analysis.divergent);
    }

    /** The values that may differ between two threads of a launch. */
    public static Set<Value> varyingInGrid(Procedure kernel) {
        Uniformity analysis = new Uniformity(kernel, Group.WHOLE_GRID);
        for (Block block : analysis.graph.blocks()) {
            if (!block.equals(kernel.entry())) analysis.varying.addAll(block.parameters());
            analysis.propagate(block);
        }
        return analysis.varying;
    }

    private void rankBlocks() {
        meetings.addAll(collectives.keySet());
        for (Loops.Loop loop : new Loops(graph).all()) {
            if (!Collections.disjoint(collectives.keySet(), loop.blocks())) meetings.add(loop.header());
        }
        // Of two meetings the earlier is then taken first, so the operation under a branch is the first to be found.
        List<Block> nearestFirst = new ArrayList<>(graph.blocks().reversed());
        nearestFirst.retainAll(meetings);
        for (Block block : nearestFirst) rank.put(block, rank.size());
        for (int i = 0; i < nearestFirst.size(); i++) {
            for (Block earlier : graph.predecessors(nearestFirst.get(i))) {
                if (rank.putIfAbsent(earlier, rank.size()) == null) nearestFirst.add(earlier);
            }
        }
    }

    private void solve() {
        Set<Block> followed = new HashSet<>();
        int known;
        do {
            known = varying.size();
            for (Block block : graph.blocks()) {
                propagate(block);
                boolean splits =
                        block.terminator() instanceof Terminator.Branch branch && varying.contains(branch.condition());
                if (splits && !apart.contains(block) && followed.add(block)) new Split().follow(block);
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

    private boolean varies(Value value) {
        boolean inWarp = group == Group.LIVE_LANES || group == Group.ONE_WARP;
        if (inWarp && value.op() instanceof Op.Shuffle) return varying.contains(value.operand(1));
        if (inWarp && value.op() instanceof Op.Ballot) return false;
        if (group == Group.WHOLE_GRID && dependsOnBlock(value)) return true;
        Effects effects = value.effects();
        if (effects.has(Effect.DIFFERS) || !effects.isPlain()) return true;
        // Lanes that load from one address get one value, unless the kernel has a data race.
        boolean raceFree = inWarp || group == Group.RACE_FREE_BLOCK;
        if (raceFree ? effects.reads(Space.PRIVATE) : effects.reads()) return true;
        return !Collections.disjoint(varying, value.operands());
    }

    /** A function may ask for its block's index. */
    private static boolean dependsOnBlock(Value value) {
        return value.op() instanceof Op.Position position
                ? position.coordinate() == Coordinate.BLOCK_INDEX
                : value.effects().has(Effect.CALLS);
    }

    /** The paths from one branch on which threads disagree. */
    private final class Split {
        private final NavigableSet<Block> frontier =
                new TreeSet<>(Comparator.comparing(block -> Objects.requireNonNull(rank.get(block))));
        private final Set<Block> passed = new HashSet<>();
        private final Map<Value, Value> assigned = new HashMap<>();
        private boolean missedMeeting;

        /**
         * Follows the paths until one block is left. A block that all paths must pass is nearer to a meeting than those
         * before it, so taking the farthest first never steps over it. Once one path comes to a meeting without the
         * others, each is followed to its next collective operation.
         */
        void follow(Block branch) {
            leave(branch);
            while (frontier.size() > (missedMeeting ? 0 : 1)) {
                Block block = frontier.removeLast();
                missedMeeting |= meetings.contains(block);
                passed.add(block);
                Value collective = collectives.get(block);
                if (collective != null) {
                    divergent.add(collective);
                } else {
                    apart.add(block);
                    varying.addAll(block.parameters());
                    leave(block);
                }
            }
        }

        /** A parameter varies if two of the paths give it different values. */
        private void leave(Block block) {
            for (Edge edge : block.terminator().edges()) {
                if (!rank.containsKey(edge.target())) {
                    missedMeeting |= group != Group.LIVE_LANES && returning.contains(edge.target());
                    continue;
                }
                if (!passed.contains(edge.target())) frontier.add(edge.target());
                for (int i = 0; i < edge.arguments().size(); i++) {
                    Value parameter = edge.target().parameters().get(i);
                    Value other = assigned.put(parameter, edge.arguments().get(i));
                    if (other != null && !other.equals(edge.arguments().get(i))) varying.add(parameter);
                }
            }
        }
    }
}
