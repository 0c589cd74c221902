package dev.merapi.internal.ir;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The natural loops of a procedure. A cycle with two entries is no loop, and makes the procedure irreducible. */
public final class Loops {
    /** A loop: its blocks in reverse postorder, the header first and inner loops included. Identity tells loops apart. */
    public static final class Loop {
        private final List<Block> blocks;
        private final Set<Block> members;
        private final List<Block> latches;

        private Loop(Set<Block> members, List<Block> blocks, List<Block> latches) {
            this.members = members;
            this.blocks = blocks;
            this.latches = latches;
        }

        public Block header() {
            return blocks.getFirst();
        }

        public List<Block> blocks() {
            return blocks;
        }

        /** The blocks that lead back to the header. */
        public List<Block> latches() {
            return latches;
        }

        public boolean contains(Block block) {
            return members.contains(block);
        }
    }

    private final List<Loop> all = new ArrayList<>();
    private final Map<Block, Loop> innermost = new HashMap<>();
    private boolean reducible = true;

    public Loops(Dominators graph) {
        for (Block header : graph.blocks()) {
            List<Block> latches = new ArrayList<>();
            for (Block source : graph.predecessors(header)) {
                if (graph.dominates(header, source)) latches.add(source);
                else if (graph.retreats(source, header)) reducible = false;
            }
            if (!latches.isEmpty()) add(graph, header, latches);
        }
    }

    private void add(Dominators graph, Block header, List<Block> latches) {
        Set<Block> members = new HashSet<>(List.of(header));
        BitSet ranks = new BitSet();
        ranks.set(graph.rank(header));
        Deque<Block> open = new ArrayDeque<>(latches);
        while (!open.isEmpty()) {
            Block block = open.pop();
            ranks.set(graph.rank(block));
            if (members.add(block)) open.addAll(graph.predecessors(block));
        }
        List<Block> blocks = new ArrayList<>();
        for (int i = ranks.nextSetBit(0); i >= 0; i = ranks.nextSetBit(i + 1))
            blocks.add(graph.blocks().get(i));
        Loop loop = new Loop(members, blocks, latches);
        all.add(loop);
        for (Block block : blocks) innermost.put(block, loop);
    }

    /** Every loop, each before those inside it. */
    public List<Loop> all() {
        return all;
    }

    public @Nullable Loop innermost(Block block) {
        return innermost.get(block);
    }

    public boolean isReducible() {
        return reducible;
    }
}
