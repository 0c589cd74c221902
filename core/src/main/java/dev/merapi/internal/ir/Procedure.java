package dev.merapi.internal.ir;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * A kernel, whose result type is VOID, or a function that kernels call. It consists of the blocks that its entry
 * reaches; no edge leads to the entry.
 *
 * <p>A kernel's arguments arrive as one 8-byte word each, a 32-bit value in the low half. The first is always the I64
 * address of the launch's status block, through which faults and printed text reach the host.
 */
public final class Procedure {
    private final String name;
    private final Type resultType;
    private Block entry;

    /** The name is any text; an emitter makes an identifier of it. */
    public Procedure(String name, Type resultType, Block entry) {
        this.name = name;
        this.resultType = resultType;
        this.entry = entry;
    }

    public String name() {
        return name;
    }

    public Type resultType() {
        return resultType;
    }

    public Block entry() {
        return entry;
    }

    /** Replaces the whole body. The new entry has parameters of the same types. */
    public void replaceEntry(Block entry) {
        this.entry = entry;
    }

    public List<Value> parameters() {
        return entry.parameters();
    }

    /** The blocks in reverse postorder, computed anew: a block comes after all that dominate it. */
    public List<Block> blocks() {
        List<Block> postorder = new ArrayList<>();
        Set<Block> seen = new HashSet<>(List.of(entry));
        Deque<Block> path = new ArrayDeque<>(List.of(entry));
        while (!path.isEmpty()) {
            Block top = path.getLast();
            for (Edge edge : top.terminator().edges().reversed()) {
                if (seen.add(edge.target())) {
                    path.addLast(edge.target());
                    break;
                }
            }
            if (top.equals(path.getLast())) postorder.add(path.removeLast());
        }
        return postorder.reversed();
    }

    /** Every instruction, in the order of {@link #blocks}. */
    public List<Value> instructions() {
        List<Value> instructions = new ArrayList<>();
        for (Block block : blocks()) instructions.addAll(block.body());
        return instructions;
    }

    /** This procedure and all that it calls, each after those that it calls. */
    public List<Procedure> withCallees() {
        Set<Procedure> all = new LinkedHashSet<>();
        collect(all);
        return List.copyOf(all);
    }

    private void collect(Set<Procedure> all) {
        for (Value value : instructions()) {
            if (value.op() instanceof Op.Call(Procedure callee) && !all.contains(callee)) callee.collect(all);
        }
        all.add(this);
    }

    /** The variables that this procedure itself names, in the order of first use. */
    public List<Variable> variables() {
        Set<Variable> variables = new LinkedHashSet<>();
        for (Value value : instructions()) {
            if (value.op() instanceof Op.Address(Variable variable)) variables.add(variable);
        }
        return List.copyOf(variables);
    }
}
