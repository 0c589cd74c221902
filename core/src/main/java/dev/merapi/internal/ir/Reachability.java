package dev.merapi.internal.ir;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/** Walks a control-flow graph against its edges. */
public final class Reachability {
    private Reachability() {}

    /** The blocks that are goals, or from which some path leads to one. */
    public static Set<Block> reaching(List<Block> blocks, Predicate<Block> goal) {
        Map<Block, List<Block>> predecessors = new HashMap<>();
        Deque<Block> work = new ArrayDeque<>();
        for (Block block : blocks) {
            if (goal.test(block)) work.add(block);
            for (Edge edge : block.terminator().edges()) {
                predecessors
                        .computeIfAbsent(edge.target(), _ -> new ArrayList<>())
                        .add(block);
            }
        }
        Set<Block> found = new HashSet<>();
        while (!work.isEmpty()) {
            Block block = work.remove();
            if (found.add(block)) work.addAll(predecessors.getOrDefault(block, List.of()));
        }
        return found;
    }
}
