package dev.merapi.internal.ir;

import dev.merapi.internal.kernel.Space;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** Who calls whom, from one procedure on, as it is when this is made. */
public final class CallGraph {
    private final Map<Procedure, Set<Procedure>> callees = new HashMap<>();
    private final Set<Procedure> order = new LinkedHashSet<>();
    private boolean cyclic;

    public CallGraph(Procedure root) {
        visit(root);
    }

    private void visit(Procedure procedure) {
        Set<Procedure> called = new LinkedHashSet<>();
        callees.put(procedure, called);
        for (Value value : procedure.instructions()) {
            if (value.op() instanceof Op.Call(Procedure callee)) called.add(callee);
        }
        for (Procedure callee : called) {
            if (!callees.containsKey(callee)) visit(callee);
            else cyclic |= !order.contains(callee);
        }
        order.add(procedure);
    }

    /** Each procedure after those that it calls, as far as recursion allows. The root is the last. */
    public List<Procedure> procedures() {
        return List.copyOf(order);
    }

    public Set<Procedure> calleesOf(Procedure procedure) {
        return Objects.requireNonNull(callees.get(procedure));
    }

    /** Whether {@code from} calls {@code to}, directly or not. */
    private boolean leads(Procedure from, Procedure to) {
        Set<Procedure> seen = new HashSet<>();
        for (Deque<Procedure> open = new ArrayDeque<>(calleesOf(from)); !open.isEmpty(); ) {
            Procedure next = open.pop();
            if (next.equals(to)) return true;
            if (seen.add(next)) open.addAll(calleesOf(next));
        }
        return false;
    }

    /** The procedures in groups that call each other, each group after those that it calls. Most are groups of one. */
    public List<List<Procedure>> cycles() {
        List<List<Procedure>> cycles = new ArrayList<>();
        for (Procedure procedure : order) {
            List<Procedure> cycle = isRecursive(procedure)
                    ? order.stream()
                            .filter(other -> leads(procedure, other) && leads(other, procedure))
                            .toList()
                    : List.of(procedure);
            if (cycle.getLast().equals(procedure)) cycles.add(cycle);
        }
        return cycles;
    }

    public boolean isRecursive(Procedure procedure) {
        return cyclic && leads(procedure, procedure);
    }

    /** Works out anew what a call of each procedure does. A pass that gives a function more effects must end with this. */
    public void deriveEffects() {
        for (Procedure procedure : order)
            procedure.declare(isRecursive(procedure) ? Effects.NONE.with(Effect.RECURSES) : Effects.NONE);
        boolean changed;
        do {
            changed = false;
            for (Procedure procedure : order) changed |= widen(procedure);
        } while (changed && cyclic);
    }

    private static boolean widen(Procedure procedure) {
        Effects before = procedure.effects();
        Effects all = before;
        OwnAddresses own = null;
        for (Block block : procedure.blocks()) {
            for (Value value : block.body()) {
                Effects effects = value.effects();
                boolean foreign = false;
                if (effects.touches(Space.PRIVATE)) {
                    if (own == null) own = new OwnAddresses(procedure);
                    foreign = !own.cover(value);
                }
                all = all.including(effects, foreign);
            }
            all = all.including(Effects.of(block.terminator()), false);
        }
        procedure.declare(all);
        return !all.equals(before);
    }
}
