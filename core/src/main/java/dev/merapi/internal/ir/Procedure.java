package dev.merapi.internal.ir;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A kernel, or a function that kernels call. It consists of the blocks that its entry
 * reaches; no edge leads to the entry.
 *
 * <p>A kernel's arguments arrive as one 8-byte word each, a 32-bit value in the low half. The first is always the I64
 * address of the launch's status block, through which faults and printed text reach the host.
 */
public final class Procedure {
    private final String name;
    private final boolean isKernel;
    private List<Type> results;
    private Block entry;
    private @Nullable Effects effects;

    private Procedure(String name, boolean isKernel, List<Type> results, Block entry) {
        this.name = name;
        this.isKernel = isKernel;
        this.results = List.copyOf(results);
        this.entry = entry;
    }

    /** The name is any text; an emitter makes an identifier of it. */
    public static Procedure kernel(String name, Block entry) {
        return new Procedure(name, true, List.of(), entry);
    }

    /** A function belongs to one kernel, whose passes rewrite it. It may do all that a kernel may, and call itself. */
    public static Procedure function(String name, List<Type> results, Block entry) {
        return new Procedure(name, false, results, entry);
    }

    public String name() {
        return name;
    }

    public boolean isKernel() {
        return isKernel;
    }

    public List<Type> results() {
        return results;
    }

    /** The returns and all calls must be changed to fit. */
    public void replaceResults(List<Type> results) {
        this.results = List.copyOf(results);
    }

    /** At least what a caller sees of a call. It is worked out when first asked for, so the body must be complete. */
    public Effects effects() {
        if (effects == null) new CallGraph(this).deriveEffects();
        return Objects.requireNonNull(effects);
    }

    void declare(Effects effects) {
        this.effects = effects;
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

    /** All that this procedure calls, and then itself, in the order of {@link CallGraph#procedures}. */
    public List<Procedure> withCallees() {
        return new CallGraph(this).procedures();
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
