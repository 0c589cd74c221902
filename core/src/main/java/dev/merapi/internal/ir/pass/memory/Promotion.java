package dev.merapi.internal.ir.pass.memory;

import dev.merapi.internal.ir.Block;
import dev.merapi.internal.ir.Builder;
import dev.merapi.internal.ir.Dominators;
import dev.merapi.internal.ir.Edge;
import dev.merapi.internal.ir.Loops;
import dev.merapi.internal.ir.Loops.Loop;
import dev.merapi.internal.ir.Op;
import dev.merapi.internal.ir.Procedure;
import dev.merapi.internal.ir.Value;
import dev.merapi.internal.ir.pass.memory.PrivateSlots.Access;
import dev.merapi.internal.ir.pass.memory.PrivateSlots.Slot;
import dev.merapi.internal.ir.pass.simplify.Substitution;
import dev.merapi.internal.kernel.Scalar;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.UnaryOperator;

/** Turns the slots of private variables into SSA values, so that small local arrays live in registers. */
public final class Promotion {
    private final Dominators graph;
    private final Loops loops;
    private final PrivateSlots layout;
    private final Substitution loads = new Substitution();
    private final Map<Block, Value[]> atEnd = new HashMap<>();
    private final Map<Block, List<Slot>> merged = new HashMap<>();

    private Promotion(Dominators graph, PrivateSlots layout) {
        this.graph = graph;
        this.loops = new Loops(graph);
        this.layout = layout;
    }

    /** Gives whether anything changed. */
    public static boolean run(Procedure procedure) {
        PrivateSlots layout = new PrivateSlots(procedure.blocks());
        if (layout.slots().isEmpty()) return false;
        Promotion pass = new Promotion(new Dominators(procedure), layout);
        List<Block> blocks = pass.graph.blocks();
        for (Block block : blocks) pass.rewrite(block);
        for (Block block : blocks)
            block.terminate(block.terminator().map(UnaryOperator.identity(), edge -> pass.extend(block, edge)));
        pass.loads.applyTo(blocks);
        return true;
    }

    private Value[] atEnd(Block block) {
        return Objects.requireNonNull(atEnd.get(block));
    }

    private void rewrite(Block block) {
        List<Value> body = List.copyOf(block.body());
        block.body().clear();
        Builder out = new Builder(block);
        Value[] state = enter(out);
        boolean shared = true;
        for (Value value : body) {
            Access access = layout.accessOf(value);
            out.at(value.location());
            if (access == null) {
                block.body().add(value);
            } else if (value.op() instanceof Op.Load load) {
                loads.replace(
                        value, BitFields.extract(out, state[access.slot().index()], access.shift(), load.scalar()));
            } else {
                if (shared) state = state.clone();
                shared = false;
                int index = access.slot().index();
                state[index] =
                        insert(out, state[index], access, PrivateSlots.scalarOf(value), loads.apply(value.operand(1)));
            }
        }
        atEnd.put(block, state);
    }

    /** The slots' values at the start of a block, with a new parameter for each that may differ among its edges. */
    private Value[] enter(Builder out) {
        Block block = out.block();
        List<Block> predecessors = graph.predecessors(block);
        if (predecessors.size() == 1) return atEnd(predecessors.getFirst());
        Value[] state = new Value[layout.slots().size()];
        if (predecessors.isEmpty()) {
            for (Slot slot : layout.slots()) state[slot.index()] = out.constant(slot.type(), 0);
            return state;
        }
        Value[] first = atEnd(predecessors.getFirst());
        BitSet differing = new BitSet();
        for (Block predecessor : predecessors) {
            if (graph.retreats(predecessor, block)) continue;
            Value[] other = atEnd(predecessor);
            for (int i = 0; i < state.length; i++) {
                if (!other[i].equals(first[i])) differing.set(i);
            }
        }
        if (graph.retreats(predecessors.getLast(), block)) differing.or(storedInCycle(block));
        List<Slot> added = new ArrayList<>();
        for (Slot slot : layout.slots()) {
            if (differing.get(slot.index())) added.add(slot);
            state[slot.index()] = differing.get(slot.index()) ? block.addParameter(slot.type()) : first[slot.index()];
        }
        merged.put(block, added);
        return state;
    }

    private BitSet storedInCycle(Block header) {
        BitSet stored = new BitSet();
        Loop loop = loops.innermost(header);
        if (loop == null || !loops.isReducible()) {
            stored.set(0, layout.slots().size());
            return stored;
        }
        for (Block block : loop.blocks()) stored.or(layout.storedIn(block));
        return stored;
    }

    private Edge extend(Block from, Edge edge) {
        List<Value> arguments = new ArrayList<>(edge.arguments());
        for (Slot slot : merged.getOrDefault(edge.target(), List.of())) arguments.add(atEnd(from)[slot.index()]);
        return new Edge(edge.target(), arguments);
    }

    private static Value insert(Builder out, Value whole, Access access, Scalar scalar, Value part) {
        return scalar.bytes() < access.slot().bytes()
                ? BitFields.insert(out, whole, access.shift(), scalar, part)
                : BitFields.reinterpret(out, part, access.slot().type());
    }
}
