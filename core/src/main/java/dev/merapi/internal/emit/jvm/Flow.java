package dev.merapi.internal.emit.jvm;

import dev.merapi.internal.ir.Block;
import dev.merapi.internal.ir.Dominators;
import dev.merapi.internal.ir.Edge;
import dev.merapi.internal.ir.Effect;
import dev.merapi.internal.ir.Effects;
import dev.merapi.internal.ir.Loops;
import dev.merapi.internal.ir.Op;
import dev.merapi.internal.ir.Procedure;
import dev.merapi.internal.ir.Terminator;
import dev.merapi.internal.ir.Value;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/**
 * A procedure's control flow with short blocks, and with the places marked where a thread gives way to others. The
 * blocks are new, but they hold the procedure's own values.
 */
final class Flow {
    /** Short enough for any block to fit a method. */
    private static final int MAX_BLOCK = 48;

    /** Each after those that dominate it, and after its predecessors but for those that close a cycle. */
    final List<Block> blocks = new ArrayList<>();
    /** The blocks that follow a collective operation, which is the last instruction of their only predecessor. */
    final Map<Block, Value> resumptions = new HashMap<>();
    /** The heads of loops in which a thread may be waiting for another's store. */
    final Set<Block> spinLoops = new HashSet<>();

    private final Map<Block, Integer> order = new HashMap<>();
    private final Map<Value, Block> definitions = new HashMap<>();
    private final Map<Value, Integer> uses = new HashMap<>();
    /** For each loop's head, the last block that leads back to it. */
    private final Map<Block, Block> lastLatches = new HashMap<>();

    /** @param givesWay whether other threads of its block may have to run while one waits */
    Flow(Procedure procedure, boolean givesWay) {
        Dominators graph = new Dominators(procedure);
        Set<Block> originals = new LinkedHashSet<>();
        gather(graph.blocks(), new Loops(graph), originals);
        Map<Block, Block> copies = new HashMap<>();
        for (Block original : originals) copies.put(original, new Block());
        for (Block original : originals) {
            Block last = cut(original, Objects.requireNonNull(copies.get(original)));
            last.terminate(original.terminator()
                    .map(
                            value -> value,
                            edge -> new Edge(Objects.requireNonNull(copies.get(edge.target())), edge.arguments())));
        }
        for (Block block : blocks) {
            for (Value value : block.reads()) uses.merge(value, 1, Integer::sum);
        }
        findLoops(givesWay);
    }

    /** Keeps each loop's blocks together, so that what follows a loop cannot crowd its body out of a method. */
    private static void gather(List<Block> blocks, Loops loops, Set<Block> ordered) {
        for (Block block : blocks) {
            Loops.Loop loop = loops.innermost(block);
            if (ordered.add(block) && loop != null && loop.header().equals(block))
                gather(loop.blocks(), loops, ordered);
        }
    }

    private Block cut(Block original, Block copy) {
        Block block = add(copy);
        block.parameters().addAll(original.parameters());
        for (Value parameter : original.parameters()) definitions.put(parameter, block);
        List<Value> body = original.body();
        for (int i = 0; i < body.size(); i++) {
            Value value = body.get(i);
            if (value.isFree()) continue;
            block.body().add(value);
            definitions.put(value, block);
            boolean collective = value.effects().converges();
            // A call's results lie in the runner, so no other thread may run before they are read.
            boolean resultFollows = i + 1 < body.size() && body.get(i + 1).op() instanceof Op.Result;
            if (!collective && (block.body().size() < MAX_BLOCK || resultFollows)) continue;
            Block next = add(new Block());
            block.terminate(new Terminator.Jump(new Edge(next)));
            block = next;
            if (collective) {
                resumptions.put(block, value);
                definitions.put(value, block);
            }
        }
        return block;
    }

    private Block add(Block block) {
        order.put(block, blocks.size());
        blocks.add(block);
        return block;
    }

    /** Every cycle through a block has a backward edge that spans it, so no loop that polls is missed. */
    private void findLoops(boolean givesWay) {
        int lastPoll = -1;
        for (Block block : blocks) {
            if (givesWay && block.body().stream().anyMatch(this::polls)) lastPoll = orderOf(block);
            for (Edge edge : block.terminator().edges()) {
                if (!isBackward(block, edge.target())) continue;
                lastLatches.put(edge.target(), block);
                if (orderOf(edge.target()) <= lastPoll) spinLoops.add(edge.target());
            }
        }
    }

    private boolean polls(Value value) {
        Effects effects = value.effects();
        return (effects.polls() && usesOf(value) > 0) || (effects.has(Effect.ORDERS) && !effects.converges());
    }

    boolean isBackward(Block from, Block to) {
        return orderOf(to) <= orderOf(from);
    }

    /** The whole loop that a block is the head of, or else just the block. */
    List<Block> spanOf(Block block) {
        return blocks.subList(orderOf(block), orderOf(lastLatches.getOrDefault(block, block)) + 1);
    }

    private int orderOf(Block block) {
        return Objects.requireNonNull(order.get(block));
    }

    Block definitionOf(Value value) {
        return Objects.requireNonNull(definitions.get(value), "a value is used that no block defines");
    }

    int usesOf(Value value) {
        return uses.getOrDefault(value, 0);
    }

    /** Whether a thread may wait for others. If none does, one warp ends before the next begins. */
    boolean waits() {
        return !resumptions.isEmpty() || !spinLoops.isEmpty();
    }

    boolean hasLoops() {
        return !lastLatches.isEmpty();
    }
}
