package dev.merapi.internal.ir.pass.memory;

import dev.merapi.internal.ir.Block;
import dev.merapi.internal.ir.Demands;
import dev.merapi.internal.ir.Dominators;
import dev.merapi.internal.ir.Edge;
import dev.merapi.internal.ir.Effect;
import dev.merapi.internal.ir.Effects;
import dev.merapi.internal.ir.Loops;
import dev.merapi.internal.ir.Op;
import dev.merapi.internal.ir.Procedure;
import dev.merapi.internal.ir.Value;
import dev.merapi.internal.ir.pass.simplify.Substitution;
import dev.merapi.internal.kernel.Space;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Tells which of a kernel's arguments each address in global memory is based on, for a launch whose extents lie apart. */
public final class Separation {
    /** Knows no extent. */
    public static final Separation UNKNOWN = new Separation();

    private static final int SEVERAL = -1;

    /** The word of the base that goes into a value. */
    private final Map<Value, Integer> bases = new HashMap<>();

    private Separation() {}

    static Separation of(Procedure kernel, Set<Integer> baseWords) {
        Separation separation = new Separation();
        Demands demands = new Demands(kernel);
        for (int word : baseWords) {
            // From memory it could come back in any address.
            if (demands.mayStore(word)) return UNKNOWN;
            separation.bases.put(kernel.parameters().get(word), word);
        }
        List<Block> blocks = kernel.blocks();
        for (boolean changed = true; changed; ) {
            changed = false;
            for (Block block : blocks) changed |= separation.spread(block);
        }
        return separation;
    }

    private boolean spread(Block block) {
        boolean changed = false;
        for (Value value : block.body()) {
            if (!value.effects().reaches().isEmpty() && !(value.op() instanceof Op.Call)) continue;
            for (Value operand : value.operands()) changed |= flow(operand, value);
        }
        for (Edge edge : block.terminator().edges()) {
            for (int i = 0; i < edge.arguments().size(); i++)
                changed |=
                        flow(edge.arguments().get(i), edge.target().parameters().get(i));
        }
        return changed;
    }

    private boolean flow(Value from, Value to) {
        Integer base = bases.get(from);
        Integer before = bases.get(to);
        if (base == null || base.equals(before) || (before != null && before == SEVERAL)) return false;
        bases.put(to, before == null ? base : SEVERAL);
        return true;
    }

    /** The word of the one base through which an instruction reaches global memory, if there is such a one. */
    @Nullable
    Integer baseOf(Value instruction) {
        List<Effects.Reach> reaches = instruction.effects().reaches();
        if (reaches.size() != 1
                || reaches.getFirst().space() != Space.GLOBAL
                || reaches.getFirst().operand() == Effects.Reach.INSIDE) return null;
        Integer base = bases.get(instruction.operand(reaches.getFirst().operand()));
        return base == null || base == SEVERAL ? null : base;
    }

    /** Whether a store comes before an access to another extent, which could pass it if they are known to lie apart. */
    boolean mattersTo(Procedure kernel) {
        Dominators graph = new Dominators(kernel);
        Loops loops = new Loops(graph);
        Set<Integer> reached = new HashSet<>();
        Set<Integer> written = new HashSet<>();
        boolean writesInLoop = false;
        for (Block block : graph.blocks()) {
            for (Value value : block.body()) {
                Integer base = baseOf(value);
                if (base == null || !value.effects().isPlain()) continue;
                if (written.size() > (written.contains(base) ? 1 : 0)) return true;
                reached.add(base);
                if (!value.effects().writes()) continue;
                written.add(base);
                writesInLoop |= loops.innermost(block) != null;
            }
        }
        return writesInLoop && reached.size() > 1;
    }

    /** Marks the loads from extents that the kernel never writes. A kernel with a fence may be reading what others write. */
    void markReadOnlyLoads(Procedure kernel) {
        for (Procedure procedure : kernel.withCallees()) {
            for (Value value : procedure.instructions()) {
                if (value.effects().has(Effect.ORDERS) && !value.effects().converges()) return;
            }
        }
        Demands demands = new Demands(kernel);
        Substitution marked = new Substitution();
        List<Block> blocks = kernel.blocks();
        for (Block block : blocks) {
            block.body().replaceAll(value -> {
                Integer base = baseOf(value);
                if (!(value.op() instanceof Op.Load load) || base == null || demands.mayWriteThrough(base))
                    return value;
                marked.replace(
                        value,
                        new Value(
                                new Op.ReadOnlyLoad(load.scalar()), value.type(), value.location(), value.operand(0)));
                return marked.apply(value);
            });
        }
        marked.applyTo(blocks);
    }
}
