package dev.merapi.internal.ir;

import dev.merapi.internal.kernel.Space;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What a kernel does that its launch must allow for. Make it before faults and printing are lowered. */
public final class Demands {
    private final BitSet read;
    private final BitSet written;
    private final BitSet stored;
    private boolean barriers;
    private boolean warps;

    public Demands(Procedure kernel) {
        Map<Value, List<Value>> sources = new HashMap<>();
        Deque<Value> loads = new ArrayDeque<>();
        Deque<Value> stores = new ArrayDeque<>();
        Deque<Value> data = new ArrayDeque<>();
        Map<Procedure, List<Value>> returned = new HashMap<>();
        for (Procedure procedure : kernel.withCallees()) {
            for (Block block : procedure.blocks()) {
                for (Value value : block.body()) {
                    Effects effects = value.effects();
                    barriers |= effects.has(Effect.CONVERGES_BLOCK);
                    warps |= effects.has(Effect.CONVERGES_WARP);
                    if (value.op() instanceof Op.Call(Procedure callee)) {
                        pass(value.operands(), callee.entry(), sources);
                        sources.put(value, returned.computeIfAbsent(callee, _ -> new ArrayList<>()));
                    } else if (effects.reaches().isEmpty()) {
                        sources.put(value, value.operands());
                    } else {
                        noteAccess(value, loads, stores, data);
                    }
                }
                for (Edge edge : block.terminator().edges()) pass(edge.arguments(), edge.target(), sources);
                if (block.terminator() instanceof Terminator.Return(List<Value> results))
                    returned.computeIfAbsent(procedure, _ -> new ArrayList<>()).addAll(results);
            }
        }
        read = wordsBehind(loads, sources, kernel);
        written = wordsBehind(stores, sources, kernel);
        stored = wordsBehind(data, sources, kernel);
    }

    private static void pass(List<Value> arguments, Block target, Map<Value, List<Value>> sources) {
        for (int i = 0; i < arguments.size(); i++)
            sources.computeIfAbsent(target.parameters().get(i), _ -> new ArrayList<>())
                    .add(arguments.get(i));
    }

    private static void noteAccess(Value access, Deque<Value> loads, Deque<Value> stores, Deque<Value> data) {
        BitSet addresses = new BitSet();
        for (Effects.Reach reach : access.effects().reaches()) {
            addresses.set(reach.operand());
            if (reach.space() != Space.GLOBAL) continue;
            if (reach.reads()) loads.add(access.operand(reach.operand()));
            if (reach.writes()) stores.add(access.operand(reach.operand()));
        }
        for (int i = 0; i < access.operands().size(); i++) {
            if (access.effects().writes() && !addresses.get(i)) data.add(access.operand(i));
        }
    }

    private static BitSet wordsBehind(Deque<Value> open, Map<Value, List<Value>> sources, Procedure kernel) {
        Set<Value> reached = new HashSet<>();
        while (!open.isEmpty()) {
            Value value = open.pop();
            if (reached.add(value)) open.addAll(sources.getOrDefault(value, List.of()));
        }
        BitSet words = new BitSet();
        for (int word = 0; word < kernel.parameters().size(); word++) {
            words.set(word, reached.contains(kernel.parameters().get(word)));
        }
        return words;
    }

    /** Whether an address that the kernel writes to may be computed from this argument, without passing through memory. */
    public boolean mayWriteThrough(int word) {
        return written.get(word);
    }

    /** The same for an address that it reads. */
    public boolean mayReadThrough(int word) {
        return read.get(word);
    }

    /** Whether this argument may go into memory, from where it could come back as an address. */
    public boolean mayStore(int word) {
        return stored.get(word);
    }

    public boolean usesBarriers() {
        return barriers;
    }

    /** Whether it has a shuffle, a ballot or a warp barrier. */
    public boolean usesWarps() {
        return warps;
    }
}
