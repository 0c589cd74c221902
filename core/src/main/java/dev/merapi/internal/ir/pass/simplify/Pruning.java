package dev.merapi.internal.ir.pass.simplify;

import dev.merapi.internal.ir.Block;
import dev.merapi.internal.ir.Edge;
import dev.merapi.internal.ir.Procedure;
import dev.merapi.internal.ir.Value;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Drops the values that nothing needs, and the block parameters that only ever hold one value. */
public final class Pruning {
    private final List<Block> blocks;
    private final List<Value> parameters = new ArrayList<>();
    private final Map<Value, List<Value>> arguments = new HashMap<>();

    private Pruning(Procedure procedure) {
        blocks = procedure.blocks();
        for (Block block : blocks.subList(1, blocks.size())) parameters.addAll(block.parameters());
        for (Value parameter : parameters) arguments.put(parameter, new ArrayList<>(2));
        for (Block block : blocks) {
            for (Edge edge : block.terminator().edges()) {
                for (int i = 0; i < edge.arguments().size(); i++) {
                    argumentsOf(edge.target().parameters().get(i))
                            .add(edge.arguments().get(i));
                }
            }
        }
    }

    public static void run(Procedure procedure) {
        Pruning pruning = new Pruning(procedure);
        Substitution copies = pruning.findCopies();
        copies.applyTo(pruning.blocks);
        pruning.keep(pruning.findLive(copies));
    }

    private List<Value> argumentsOf(Value parameter) {
        return arguments.getOrDefault(parameter, List.of());
    }

    /** Assumes each parameter to be a copy until two different values reach it, so cycles of copies go too. */
    private Substitution findCopies() {
        Map<Value, Value> original = new HashMap<>();
        for (boolean changed = true; changed; ) {
            changed = false;
            for (Value parameter : parameters) {
                if (parameter.equals(original.get(parameter))) continue;
                Value only = onlySource(parameter, original);
                if (only != null) changed |= !only.equals(original.put(parameter, only));
            }
        }
        Substitution copies = new Substitution();
        for (Value parameter : parameters) {
            Value only = original.getOrDefault(parameter, parameter);
            if (!only.equals(parameter)) copies.replace(parameter, only);
        }
        return copies;
    }

    /** The one value that reaches a parameter; the parameter if there are several; null if none is known yet. */
    private @Nullable Value onlySource(Value parameter, Map<Value, Value> original) {
        Value only = null;
        for (Value argument : argumentsOf(parameter)) {
            if (argument.equals(parameter)) continue;
            Value source = arguments.containsKey(argument) ? original.get(argument) : argument;
            if (source == null) continue;
            if (only != null && !only.equals(source)) return parameter;
            only = source;
        }
        return only;
    }

    private Set<Value> findLive(Substitution copies) {
        Deque<Value> open = new ArrayDeque<>();
        for (Block block : blocks) {
            for (Value value : block.body()) {
                if (value.effects().mustStay()) open.add(value);
            }
            open.addAll(block.terminator().operands());
        }
        Set<Value> live = new HashSet<>();
        while (!open.isEmpty()) {
            Value value = open.removeLast();
            if (!live.add(value)) continue;
            for (Value operand : value.operands()) open.add(operand);
            for (Value argument : argumentsOf(value)) open.add(copies.apply(argument));
        }
        return live;
    }

    private void keep(Set<Value> live) {
        UnaryOperator<Edge> trim = edge -> {
            List<Value> kept = new ArrayList<>();
            for (int i = 0; i < edge.arguments().size(); i++) {
                if (live.contains(edge.target().parameters().get(i)))
                    kept.add(edge.arguments().get(i));
            }
            return kept.size() == edge.arguments().size() ? edge : new Edge(edge.target(), kept);
        };
        for (Block block : blocks) {
            block.body().retainAll(live);
            block.replaceEdges(trim);
        }
        for (Block block : blocks.subList(1, blocks.size())) block.parameters().retainAll(live);
    }
}
