package dev.merapi.internal.emit.c;

import dev.merapi.internal.ir.Block;
import dev.merapi.internal.ir.Edge;
import dev.merapi.internal.ir.Op;
import dev.merapi.internal.ir.Procedure;
import dev.merapi.internal.ir.Reachability;
import dev.merapi.internal.ir.Terminator;
import dev.merapi.internal.ir.Value;
import dev.merapi.internal.kernel.Coordinate;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;

/** Proves that all threads of a block take the same path to each barrier and warp operation, whatever they read. */
final class Convergence {
    private final List<Block> blocks;
    private final Map<Block, Integer> order = new HashMap<>();
    private final Set<Block> beforeCollective;
    private final Set<Value> varying = new HashSet<>();
    private final Set<Block> divergent = new HashSet<>();

    private Convergence(Procedure kernel) {
        blocks = kernel.blocks();
        for (Block block : blocks) order.put(block, order.size());
        beforeCollective = Reachability.reaching(blocks, Convergence::hasCollective);
    }

    static boolean isProved(Procedure kernel) {
        return new Convergence(kernel).prove();
    }

    private static boolean hasCollective(Block block) {
        return block.body().stream().anyMatch(value -> value.effects().converges());
    }

    private boolean prove() {
        int known;
        do {
            known = varying.size();
            for (Block block : blocks) {
                if (!beforeCollective.contains(block)) continue;
                propagate(block);
                boolean splits =
                        block.terminator() instanceof Terminator.Branch branch && varying.contains(branch.condition());
                if (splits && divergent.add(block) && !rejoins(block)) return false;
            }
        } while (varying.size() > known);
        return true;
    }

    private void propagate(Block block) {
        for (Value value : block.body()) {
            boolean varies = switch (value.op()) {
                case Op.Position position -> position.coordinate() == Coordinate.THREAD_INDEX;
                case Op.LaneIndex _ -> true;
                default ->
                    !value.effects().isPure() || value.operands().stream().anyMatch(varying::contains);
            };
            if (varies) varying.add(value);
        }
        for (Edge edge : block.terminator().edges()) {
            for (int i = 0; i < edge.arguments().size(); i++) {
                if (varying.contains(edge.arguments().get(i)))
                    varying.add(edge.target().parameters().get(i));
            }
        }
    }

    /**
     * Follows all paths from a branch on which threads disagree until they meet in one block, and says whether none
     * passed a collective operation. All that is assigned on the way may differ between threads.
     */
    private boolean rejoins(Block branch) {
        Set<Block> passed = new HashSet<>();
        NavigableSet<Block> frontier =
                new TreeSet<>(Comparator.comparing(block -> Objects.requireNonNull(order.get(block))));
        for (Edge edge : branch.terminator().edges()) frontier.add(edge.target());
        boolean someEnd = false;
        while (frontier.size() > (someEnd ? 0 : 1)) {
            Block block = frontier.removeFirst();
            if (hasCollective(block)) return false;
            passed.add(block);
            varying.addAll(block.parameters());
            someEnd |= !beforeCollective.contains(block);
            if (!beforeCollective.contains(block)) continue;
            for (Edge edge : block.terminator().edges()) {
                if (!passed.contains(edge.target())) frontier.add(edge.target());
            }
        }
        for (Block join : frontier) varying.addAll(join.parameters());
        return true;
    }
}
