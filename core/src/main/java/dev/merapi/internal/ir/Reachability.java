package dev.merapi.internal.ir;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Walks a control-flow graph. */
public final class Reachability {
    private Reachability() {}

    /** The blocks that a path from one leads to, that one included, if it may not enter another. */
    public static Set<Block> from(Block start, @Nullable Block closed) {
        Set<Block> found = new LinkedHashSet<>();
        Deque<Block> open = new ArrayDeque<>(List.of(start));
        while (!open.isEmpty()) {
            Block block = open.pop();
            if (block.equals(closed) || !found.add(block)) continue;
            for (Edge edge : block.terminator().edges()) open.add(edge.target());
        }
        return found;
    }

    /** What the blocks of {@link #from} read. */
    public static Set<Value> readFrom(Block start, @Nullable Block closed) {
        Set<Value> read = new LinkedHashSet<>();
        for (Block block : from(start, closed)) read.addAll(block.reads());
        return read;
    }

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
