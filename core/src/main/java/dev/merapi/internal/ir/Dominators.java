package dev.merapi.internal.ir;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** The order, the predecessors and the dominator tree of a procedure's blocks, as they are when it is made. */
public final class Dominators {
    private final List<Block> order;
    private final Map<Block, Integer> rank = new HashMap<>();
    private final List<List<Block>> predecessors = new ArrayList<>();
    private final int[] parent;
    private final int[] enter;
    private final int[] size;

    public Dominators(Procedure procedure) {
        order = procedure.blocks();
        for (Block block : order) {
            rank.put(block, rank.size());
            predecessors.add(new ArrayList<>(2));
        }
        for (Block block : order) {
            for (Edge edge : block.terminator().edges())
                predecessors(edge.target()).add(block);
        }
        parent = new int[order.size()];
        findParents();
        size = new int[parent.length];
        enter = new int[parent.length];
        Arrays.fill(size, 1);
        for (int i = parent.length - 1; i > 0; i--) size[parent[i]] += size[i];
        int[] used = new int[parent.length];
        for (int i = 1; i < parent.length; i++) {
            enter[i] = enter[parent[i]] + 1 + used[parent[i]];
            used[parent[i]] += size[i];
        }
    }

    /** The iteration of Cooper, Harvey and Kennedy. */
    private void findParents() {
        Arrays.fill(parent, 1, parent.length, -1);
        for (boolean changed = true; changed; ) {
            changed = false;
            for (int i = 1; i < parent.length; i++) {
                int common = -1;
                for (Block predecessor : predecessors.get(i).reversed()) {
                    int other = rank(predecessor);
                    if (parent[other] >= 0) common = common < 0 ? other : meet(common, other);
                }
                changed |= parent[i] != common;
                parent[i] = common;
            }
        }
    }

    private int meet(int a, int b) {
        while (a != b) {
            if (a > b) a = parent[a];
            else b = parent[b];
        }
        return a;
    }

    /** The blocks in reverse postorder. */
    public List<Block> blocks() {
        return order;
    }

    /** A block's index in {@link #blocks}. */
    public int rank(Block block) {
        return Objects.requireNonNull(rank.get(block), "an unreachable block");
    }

    /** The source of each edge to a block, in the order of {@link #blocks}. */
    public List<Block> predecessors(Block block) {
        return predecessors.get(rank(block));
    }

    /** The immediate dominator. The entry's is itself. */
    public Block parent(Block block) {
        return order.get(parent[rank(block)]);
    }

    /** Whether every path to {@code inner} passes {@code outer}. A block dominates itself. */
    public boolean dominates(Block outer, Block inner) {
        int a = rank(outer);
        int b = rank(inner);
        return enter[a] <= enter[b] && enter[b] < enter[a] + size[a];
    }

    /** Whether an edge goes against the order of {@link #blocks}. Every cycle has such an edge. */
    public boolean retreats(Block from, Block to) {
        return rank(to) <= rank(from);
    }
}
