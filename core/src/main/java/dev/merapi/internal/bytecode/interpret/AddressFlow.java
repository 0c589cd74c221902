package dev.merapi.internal.bytecode.interpret;

import dev.merapi.internal.ir.Block;
import dev.merapi.internal.ir.Edge;
import dev.merapi.internal.ir.Op;
import dev.merapi.internal.ir.Value;
import dev.merapi.internal.ir.Variable;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Follows variables' addresses through the IR, to find one that is live where its variable is handed out again. */
final class AddressFlow {
    /**
     * A read of a value, before the instruction at an index of a block.
     *
     * @param derived the address that is made of it, or null if the read is for any other purpose
     */
    private record Use(Block block, int index, @Nullable Value derived) {}

    private final Map<Value, Variable> sources;
    private final Map<Variable, List<Value>> reachedSources = new LinkedHashMap<>();
    private final Map<Block, List<Block>> predecessors = new HashMap<>();
    private final Map<Value, List<Use>> uses = new HashMap<>();

    /** {@code sources} are the instructions that hand variables out. The block {@code open} has no terminator. */
    AddressFlow(Block entry, Block open, Map<Value, Variable> sources) {
        this.sources = sources;
        Deque<Block> unvisited = new ArrayDeque<>(List.of(entry));
        predecessors.put(entry, new ArrayList<>());
        while (!unvisited.isEmpty()) {
            Block block = unvisited.remove();
            int end = block.body().size();
            for (int i = 0; i < end; i++) note(block, i);
            if (block.equals(open)) continue;
            for (Value operand : block.terminator().operands()) add(uses, operand, new Use(block, end, null));
            for (Edge edge : block.terminator().edges()) {
                if (!predecessors.containsKey(edge.target())) unvisited.add(edge.target());
                add(predecessors, edge.target(), block);
                List<Value> parameters = edge.target().parameters();
                for (int i = 0; i < parameters.size(); i++)
                    add(uses, edge.arguments().get(i), new Use(block, end, parameters.get(i)));
            }
        }
    }

    private void note(Block block, int index) {
        Value value = block.body().get(index);
        Variable variable = sources.get(value);
        if (variable != null) add(reachedSources, variable, value);
        Op op = value.op();
        boolean address =
                op == Op.Binary.ADD || op == Op.Binary.AND || op instanceof Op.Select || op instanceof Op.Convert;
        for (Value operand : value.operands()) {
            if (!operand.isConstant()) add(uses, operand, new Use(block, index, address ? value : null));
        }
    }

    private static <K, V> void add(Map<K, List<V>> lists, K key, V element) {
        lists.computeIfAbsent(key, _ -> new ArrayList<>()).add(element);
    }

    /** A source that runs while an address that its variable has given before will still be used; or null. */
    @Nullable
    Value givenWhileInUse() {
        for (Map.Entry<Variable, List<Value>> given : reachedSources.entrySet()) {
            Set<Value> needed = needed(given.getValue());
            for (Value address : needed) {
                Value source = sourceWithinLife(address, needed, given.getKey());
                if (source != null) return source;
            }
        }
        return null;
    }

    /** The addresses that come from the sources and lead to a use. Joins make many that lead nowhere. */
    private Set<Value> needed(List<Value> starts) {
        Map<Value, List<Value>> madeFrom = new HashMap<>();
        List<Value> used = new ArrayList<>();
        Deque<Value> unvisited = new ArrayDeque<>(starts);
        while (!unvisited.isEmpty()) {
            Value address = unvisited.remove();
            for (Use use : uses.getOrDefault(address, List.of())) {
                if (use.derived == null) {
                    used.add(address);
                } else {
                    if (!madeFrom.containsKey(use.derived)) unvisited.add(use.derived);
                    add(madeFrom, use.derived, address);
                }
            }
        }
        Set<Value> needed = new HashSet<>();
        while (!used.isEmpty()) {
            Value address = used.removeLast();
            if (needed.add(address)) used.addAll(madeFrom.getOrDefault(address, List.of()));
        }
        return needed;
    }

    /** Walks back from each use of an address to its definition. */
    private @Nullable Value sourceWithinLife(Value address, Set<Value> needed, Variable variable) {
        List<Use> unvisited = new ArrayList<>();
        for (Use use : uses.getOrDefault(address, List.of())) {
            if (use.derived == null || needed.contains(use.derived)) unvisited.add(use);
        }
        Set<Block> seen = new HashSet<>();
        while (!unvisited.isEmpty()) {
            Use use = unvisited.removeLast();
            List<Value> body = use.block.body();
            int at = use.index - 1;
            for (; at >= 0 && !body.get(at).equals(address); at--) {
                if (variable.equals(sources.get(body.get(at)))) return body.get(at);
            }
            if (at >= 0 || use.block.parameters().contains(address)) continue;
            for (Block before : predecessors.getOrDefault(use.block, List.of())) {
                if (seen.add(before))
                    unvisited.add(new Use(before, before.body().size(), null));
            }
        }
        return null;
    }
}
